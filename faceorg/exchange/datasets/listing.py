"""List a data set's folders and read its text files. Hidden entries are left out."""

from contextlib import suppress
from decimal import Decimal, InvalidOperation
from pathlib import Path

from faceorg.errors import InputError, explained
from faceorg.photos.formats import SUFFIXES
from faceorg.text import decode_text

PICTURES = tuple(suffix.decode() for suffix in SUFFIXES)

Line = tuple[int, str]
"""A line's number, from 1, and its text."""


def folders_in(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.is_dir()]


def files_in(folder: Path, *suffixes: str) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.suffix.lower() in suffixes and not entry.is_dir()]


def pictures_under(folder: Path) -> list[Path]:
    """Return the pictures at any depth. Links to inner folders are not followed, as they may loop."""
    inner = (one for one in folders_in(folder) if not one.is_symlink())
    return files_in(folder, *PICTURES) + [picture for one in inner for picture in pictures_under(one)]


def read_lines(path: Path, limit: int = -1) -> list[Line]:
    """Return the stripped lines that are not blank, from the first `limit` bytes. Any line ending will do."""
    with explained(f"Cannot read {path}", InputError, also=(UnicodeError,)), path.open("rb") as file:
        # A line may be a path, whose bytes need not be valid text. The limit may cut a character in two.
        text = decode_text(file.read(limit), "surrogateescape" if limit < 0 else "replace")
    return [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]


def whole_number(line: Line, path: Path) -> int:
    """Parse a whole number in any notation: `numpy.savetxt` writes 7 as 7.000000000000000000e+00."""
    number, text = line
    with suppress(InvalidOperation):
        value = Decimal(text)
        if value.copy_abs() < 2**63 and value == int(value):
            return int(value)
    raise InputError(f"Cannot read {path}: line {number} should be a whole number, but is {text[:40]!r}.")


def _entries(folder: Path) -> list[Path]:
    with explained(f"Cannot read the folder {folder}", InputError):
        return sorted(entry for entry in folder.iterdir() if not entry.name.startswith((".", "__MACOSX")))
