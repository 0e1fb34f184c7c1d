"""The photos, faces and people of one folder, behind the public `Library`."""

from faceorg.library.library import Library

__all__ = ["Library"]
