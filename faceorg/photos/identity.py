"""Compute the key by which two files are known to be the same photo."""

import hashlib

from faceorg.photos.containers import parts_of
from faceorg.photos.containers.part import Role


def content_key(data: bytes, orientation: int) -> str:
    """Return "HASH/ORIENTATION". The hash is equal for copies, and for a photo whose tags alone were edited.

    The orientation is a separate part, because boxes are stored upright and turning the photo moves them.
    """
    view, digest = memoryview(data), hashlib.sha256()
    pixels = [view[start:end] for role, start, end in parts_of(data) if role is Role.PIXELS]
    if not _are_plausible(sum(map(len, pixels)), data):
        pixels = [view]
    for part in pixels:
        digest.update(part)
    return f"{digest.hexdigest()[:32]}/{orientation}"


def _are_plausible(size: int, data: bytes) -> bool:
    """Reject too few bytes, which could give different photos one hash, and too many, which come from overlaps."""
    return 8 < size <= 2 * len(data)
