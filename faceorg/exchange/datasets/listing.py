"""What a data set's folders and text files hold. Hidden entries are left out."""

import codecs
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path

from faceorg.errors import InputError
from faceorg.photos.formats import SUFFIXES

# The same as a scan's. They are listed again because evaluation imports this package, and may not reach photos/.
PICTURES = tuple(suffix.decode() for suffix in SUFFIXES)

Line = tuple[int, str]
"""A line's number, from 1, and its text."""


def folders_in(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.is_dir()]


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.suffix.lower() in suffixes and not entry.is_dir()]


def pictures_under(folder: Path) -> list[Path]:
    """At any depth. Links to inner folders are not followed, as they may loop."""
    inner = (one for one in folders_in(folder) if not one.is_symlink())
    return files_in(folder, *PICTURES) + [picture for one in inner for picture in pictures_under(one)]


def read_lines(path: Path, limit: int = -1) -> list[Line]:
    """The lines that are not blank, stripped, from the first `limit` bytes. Any line ending will do."""
    try:
        with path.open("rb") as file:
            data = file.read(limit)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16", "replace") if wide else data.decode("utf-8-sig", "surrogateescape")
    return [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]


def whole_number(line: Line, path: Path) -> int:
    """In any spelling: `numpy.savetxt` writes 7 as 7.000000000000000000e+00."""
    number, text = line
    with suppress(InvalidOperation):
        value = Decimal(text)
        if value.copy_abs() < 2**63 and value == int(value):
            return int(value)
    raise InputError(f"Cannot read {path}: line {number} should be a whole number, but is {text[:40]!r}.")


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX")))
    except OSError as error:
        raise InputError(f"Cannot read the folder {folder}: {error.strerror or error}.") from error
