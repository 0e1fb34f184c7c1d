"""The Effort screen: what correcting has cost, what was learned from it, and the runs."""
