"""This package trains policies, on simulated face sets or on a user's corrections."""
