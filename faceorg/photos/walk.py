"""Find the photo files under folders, without opening any."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

_SUFFIXES = tuple(b"." + suffix for suffix in b"jpg jpeg jpe jfif mpo png webp tif tiff gif bmp avif heic heif".split())


@dataclass(frozen=True, slots=True)
class PhotoFile:
    path: bytes  # as the file system has it, because a name need not be valid text
    size: int
    modified: int  # nanoseconds


@dataclass(frozen=True, slots=True)
class Unreachable:
    """A folder or a file that could not be looked at, so nothing is known of what it holds."""

    path: bytes
    reason: str


def walk(folders: Iterable[Path]) -> Iterator[PhotoFile | Unreachable]:
    """In order of name. Links are followed, each folder is entered once, and hidden entries are left out."""
    entered: set[tuple[int, int] | bytes] = set()
    waiting = sorted((os.fsencode(folder) for folder in folders), reverse=True)
    linked: list[bytes] = []  # visited last, so that a folder goes by its real name where it has one
    while waiting or linked:
        folder = waiting.pop() if waiting else linked.pop(0)
        try:
            entries = _entries(folder, entered)
        except OSError as error:
            yield Unreachable(folder, f"the folder cannot be read: {error.strerror}")
            continue
        inner: list[bytes] = []
        for entry in entries:
            try:
                if entry.is_dir():
                    (linked if entry.is_symlink() else inner).append(entry.path)
                elif entry.name.lower().endswith(_SUFFIXES) and entry.is_file():
                    found = entry.stat()
                    yield PhotoFile(entry.path, found.st_size, found.st_mtime_ns)
            except OSError as error:
                yield Unreachable(entry.path, f"it cannot be read: {error.strerror}")
        waiting += reversed(inner)


def _entries(folder: bytes, entered: set[tuple[int, int] | bytes]) -> list[os.DirEntry[bytes]]:
    found = os.stat(folder)  # noqa: PTH116 (pathlib takes no bytes)
    # Some network drives number every folder 0.
    identity = (found.st_dev, found.st_ino) if found.st_ino else os.path.realpath(folder)
    if identity in entered:
        return []
    entered.add(identity)
    with os.scandir(folder) as entries:
        return sorted((entry for entry in entries if not entry.name.startswith(b".")), key=lambda entry: entry.name)
