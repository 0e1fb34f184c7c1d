"""The agent groups faces: a recommender offers pairs of groups, and a learned policy merges them or not."""
