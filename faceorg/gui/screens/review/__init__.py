"""The Review screen, which asks the questions that save the most effort."""
