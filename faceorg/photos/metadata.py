"""Read a photo's orientation, date and XMP packets. Damaged tags count as absent: the pixels may still be good."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime

from PIL import Image
from PIL.ExifTags import IFD, Base

from faceorg.photos.containers.part import Part, Role
from faceorg.photos.limits import MAX_METADATA, TOO_MUCH_METADATA, BadPhoto

_PNG_KEY, _IMAGEMAGICK_KEY = b"XML:com.adobe.xmp", b"Raw profile type xmp"
_GIF_LABEL, _GIF_END = b"\x21\xff\x0bXMP DataXMP", b"\x01\xff\xfe"
_DATE = re.compile(r"\s*(\d{4})(?:\D(\d\d)(?:\D(\d\d)(?:\D(\d\d)\D(\d\d)(?::(\d\d))?)?)?)?(?!\d)")
_XMP_DATES = [
    re.compile(name + rb"""(?:\s*=\s*["']|(?:\s[^<>]{0,200})?>)\s{0,200}(\d[^<"']{3,40})""")
    for name in (b"exif:DateTimeOriginal", b"photoshop:DateCreated", b":CreateDate")
]


def orientation_of(exif: Image.Exif) -> int:
    """Return the EXIF orientation, from 1 to 8."""
    with suppress(Exception):
        value = int(exif.get(Base.Orientation, 1))
        if 1 <= value <= 8:
            return value
    return 1


def date_of(exif: Image.Exif, xmp: Iterable[bytes]) -> float | None:
    """Return the date in the tags as seconds since 1970, with the camera's clock read as UTC."""
    for text in _written_dates(exif, tuple(xmp)):
        if isinstance(text, str) and (match := _DATE.match(text)):
            parts = (int(part or absent) for part, absent in zip(match.groups(), (0, 1, 1, 0, 0, 0), strict=True))
            if (taken := seconds(*parts)) is not None:
                return taken
    return None


def seconds(year: int, month: int, day: int, hour: int, minute: int, second: int) -> float | None:
    """Return seconds since 1970, or None for an impossible date, such as the zeros of a clock that was never set."""
    with suppress(ValueError):
        if 1800 <= year < 2100:
            return datetime(year, month, day, hour, minute, second, tzinfo=UTC).timestamp()
    return None


def _written_dates(exif: Image.Exif, xmp: tuple[bytes, ...]) -> Iterator[object]:
    """Yield the date tags, the best first. EXIF's plain DateTime is last, because editors set it on every save."""
    with suppress(Exception):
        details = exif.get_ifd(IFD.Exif)
        yield from (details.get(Base.DateTimeOriginal), details.get(Base.DateTimeDigitized))
    with suppress(Exception):
        yield exif.get(Base.DateTimeOriginal)  # where some RAW files have it
    for pattern in _XMP_DATES:
        yield from (match[1].decode("latin-1") for packet in xmp if (match := pattern.search(packet)))
    with suppress(Exception):
        yield exif.get(Base.DateTime)


def xmp_in(data: bytes, parts: list[Part]) -> tuple[bytes, ...]:
    """Return the photo's XMP packets as unparsed bytes, with the main packet first."""
    packets, room = [], MAX_METADATA
    for packet in _packets(data, parts):
        if (room := room - len(packet)) < 0:
            raise BadPhoto(TOO_MUCH_METADATA)
        packets.append(packet)
    return tuple(packet for packet in packets if packet.strip(b"\0"))


def _packets(data: bytes, parts: list[Part]) -> Iterator[bytes]:
    extended: defaultdict[bytes, dict[bytes, bytes]] = defaultdict(dict)
    for role, start, end in parts:
        if role is Role.XMP:
            yield data[start:end]
        elif role is Role.TEXT:
            with suppress(ValueError, zlib.error):
                yield from _in_png_text(data[start:end])
        elif role is Role.MORE_XMP:  # the packet's digest and length, then this piece's place in it
            piece = data[start:end]
            extended[piece[:32]][piece[36:40]] = piece[40:]
    for pieces in extended.values():
        yield b"".join(pieces[place] for place in sorted(pieces))
    if data.startswith(b"GIF") and (start := data.find(_GIF_LABEL)) >= 0:
        yield data[start + len(_GIF_LABEL) : max(0, data.find(_GIF_END, start))]


def _in_png_text(chunk: bytes) -> Iterator[bytes]:
    key, _, text = chunk[4:].partition(b"\0")
    if key not in (_PNG_KEY, _IMAGEMAGICK_KEY):
        return
    if chunk.startswith(b"iTXt"):
        is_packed, (_, _, text) = text.startswith(b"\1"), text[2:].split(b"\0", 2)
    elif is_packed := chunk.startswith(b"zTXt"):
        text = text[1:]
    if is_packed:
        text = zlib.decompressobj().decompress(text, MAX_METADATA + 1)  # enough to be refused
    if key == _IMAGEMAGICK_KEY and len(text) <= MAX_METADATA:  # its name and length, then hexadecimal
        _, _, digits = text.split(None, 2)
        text = bytes.fromhex(digits.decode())
    yield text
