"""This package reads and writes the names that photo programs attach to faces, in XMP and Picasa files."""
