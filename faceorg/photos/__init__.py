"""Photo files on disk: walking, decoding, orientation, dates and content identity."""
