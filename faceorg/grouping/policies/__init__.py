"""Policies: the learned part of the agent, which sees a pair of groups and says merge or not."""
