"""Bring the library up to date with the files on disk, or with another model pack."""
