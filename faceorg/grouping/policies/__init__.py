"""A policy is the learned part of the agent: it sees a pair of groups, and says whether to merge them."""
