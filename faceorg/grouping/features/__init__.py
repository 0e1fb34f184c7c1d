"""Features are the numbers that a policy sees about a pair of groups."""
