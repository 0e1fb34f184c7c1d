"""This package finds the nearest faces and groups without comparing all pairs."""
