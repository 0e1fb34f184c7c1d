"""What the catalogue needs to know of a path."""

import os
from pathlib import Path

from faceorg.photos.walk import is_placeholder, prefixes


def stored_path(stored: bytes) -> Path:
    """Paths are stored as the file system's bytes."""
    return Path(os.fsdecode(stored))


def writable(*paths: Path) -> bool:
    """Permission bits count even for root: whoever cleared them wants the file left alone."""
    return all(os.access(path, os.W_OK) and path.stat().st_mode & 0o222 for path in paths)


def as_scanned(stored: bytes, size: int, modified: int) -> bool:
    """Whether the file is there with this size and time, and not only in the cloud."""
    try:
        now = stored_path(stored).stat()
    except OSError:
        return False
    return (now.st_size, now.st_mtime_ns) == (size, modified) and not is_placeholder(now)


def path_range(folder: str | bytes) -> tuple[bytes, bytes]:
    """The paths inside a folder sort from the first of these to just before the second."""
    [start] = prefixes([os.fsencode(folder)])
    return start, start[:-1] + bytes([start[-1] + 1])
