"""The catalogue of photos, faces and people, behind the public `Library`."""

from faceorg.library.library import Library

__all__ = ["Library"]
