"""This package finds the faces in a photo and computes their embeddings."""
