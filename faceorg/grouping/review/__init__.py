"""This package finds where a grouping may be wrong, and chooses what to ask or suggest to the user."""
