"""What makes two files the same photo."""

import hashlib

from faceorg.photos.containers import parts_of
from faceorg.photos.containers.part import Role


def content_key(data: bytes, orientation: int) -> str:
    """HASH/ORIENTATION. The hash is equal for copies, and for a photo whose tags alone were edited.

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
    """Too few bytes would make different photos one, and parts that overlap could take for ever to hash."""
    return 8 < size <= 2 * len(data)
