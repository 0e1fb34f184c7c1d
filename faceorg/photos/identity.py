"""What makes two files the same photo."""

import hashlib
from collections.abc import Iterator

_START_OF_SCAN = 0xDA
_METADATA = {*range(0xE0, 0xF0), 0xFE}  # application segments and comments


def content_key(data: bytes, orientation: int) -> str:
    """Equal for copies, and for a JPEG whose tags alone were edited.

    The orientation is a separate part, because boxes are stored upright and turning the photo moves them.
    """
    digest = hashlib.sha256()
    for part in _without_metadata(memoryview(data)):
        digest.update(part)
    return f"{digest.hexdigest()[:32]}/{orientation}"


def _without_metadata(data: memoryview) -> Iterator[memoryview]:
    at = 0
    if bytes(data[:2]) == b"\xff\xd8":
        at = 2
        while at + 4 <= len(data) and data[at] == 0xFF and data[at + 1] not in (_START_OF_SCAN, 0xFF):
            end = at + 2 + int.from_bytes(data[at + 2 : at + 4])
            if data[at + 1] not in _METADATA:
                yield data[at:end]
            at = end
    yield data[at:]
