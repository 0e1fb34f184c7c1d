"""Calibration turns a network's raw embeddings into the vectors, qualities and weights that a policy expects."""
