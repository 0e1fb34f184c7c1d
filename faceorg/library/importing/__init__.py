"""Bring in what other programs and files know: names, album files and labelled pictures."""
