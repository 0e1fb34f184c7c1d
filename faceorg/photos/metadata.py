"""A photo's orientation and date. Damaged tags count as absent: the pixels may still be good."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from PIL import Image
from PIL.ExifTags import IFD, Base

_DATE = re.compile(r"\s*(\d{4})\D(\d\d)\D(\d\d)\D(\d\d)\D(\d\d)\D(\d\d)")


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation, 1 to 8."""
    with suppress(Exception):
        value = int(image.getexif().get(Base.Orientation, 1))
        if 1 <= value <= 8:
            return value
    return 1


def date_of(image: Image.Image) -> float | None:
    """Seconds since 1970, with the camera's clock read as UTC."""
    written = []
    with suppress(Exception):
        details = image.getexif().get_ifd(IFD.Exif)
        written += [details.get(Base.DateTimeOriginal), details.get(Base.DateTimeDigitized)]
    with suppress(Exception):
        written.append(image.getexif().get(Base.DateTime))
    for text in written:
        if isinstance(text, str) and (match := _DATE.match(text)):
            year, month, day, hour, minute, second = map(int, match.groups())
            with suppress(ValueError):  # a camera whose clock was never set writes zeros
                return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    return None
