"""A photo's orientation and date. Damaged tags count as absent: the pixels may still be good."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from PIL import Image
from PIL.ExifTags import IFD, Base

_DATE = re.compile(r"\s*(\d{4})(?:\D(\d\d)(?:\D(\d\d)(?:\D(\d\d)\D(\d\d)(?::(\d\d))?)?)?)?(?!\d)")
_XMP_DATES = [
    re.compile(name + rb"""(?:\s*=\s*["']|(?:\s[^<>]{0,200})?>)\s{0,200}(\d[^<"']{3,40})""")
    for name in (b"exif:DateTimeOriginal", b"photoshop:DateCreated", b":CreateDate")
]


def orientation_of(exif: Image.Exif) -> int:
    """The EXIF orientation, 1 to 8."""
    with suppress(Exception):
        value = int(exif.get(Base.Orientation, 1))
        if 1 <= value <= 8:
            return value
    return 1


def date_of(exif: Image.Exif, xmp: Iterable[bytes]) -> float | None:
    """Seconds since 1970, with the camera's clock read as UTC."""
    for text in _written_dates(exif, tuple(xmp)):
        if isinstance(text, str) and (match := _DATE.match(text)):
            parts = (int(part or absent) for part, absent in zip(match.groups(), (0, 1, 1, 0, 0, 0), strict=True))
            if (taken := seconds(*parts)) is not None:
                return taken
    return None


def seconds(year: int, month: int, day: int, hour: int, minute: int, second: int) -> float | None:
    """Since 1970, or None for a date on which no photo was taken: a clock that was never set writes zeros."""
    with suppress(ValueError):
        if 1800 <= year < 2100:
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    return None


def _written_dates(exif: Image.Exif, xmp: tuple[bytes, ...]) -> Iterator[object]:
    """Best first. EXIF's plain DateTime comes last, because editors set it on every save."""
    with suppress(Exception):
        details = exif.get_ifd(IFD.Exif)
        yield from (details.get(Base.DateTimeOriginal), details.get(Base.DateTimeDigitized))
    with suppress(Exception):
        yield exif.get(Base.DateTimeOriginal)  # where some RAW files have it
    for pattern in _XMP_DATES:
        yield from (match[1].decode("latin-1") for packet in xmp if (match := pattern.search(packet)))
    with suppress(Exception):
        yield exif.get(Base.DateTime)
