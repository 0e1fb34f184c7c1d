"""This package scores groupings, and compares the agent with baselines."""
