"""Readers of the catalogues of other photo programs. They never write to what they read."""
