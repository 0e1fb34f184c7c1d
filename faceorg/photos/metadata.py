"""Read a photo's orientation, dates, details and XMP. Damaged tags count as absent: the pixels may still be good."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from PIL import Image, ImageFile, IptcImagePlugin
from PIL.ExifTags import GPS, IFD, Base

from faceorg.photos.containers.part import Part, Role
from faceorg.photos.details import Details, as_camera, as_caption, as_keywords, as_position, as_rating
from faceorg.photos.limits import MAX_METADATA, TOO_MUCH_METADATA, BadPhoto

_PNG_KEY, _IMAGEMAGICK_KEY = b"XML:com.adobe.xmp", b"Raw profile type xmp"
_GIF_LABEL, _GIF_END = b"\x21\xff\x0bXMP DataXMP", b"\x01\xff\xfe"
_IPTC_TITLE, _IPTC_KEYWORDS, _IPTC_CAPTION = (2, 5), (2, 25), (2, 120)
_YEAR = re.compile(r"\s*(18|19|20)\d\d")
_XMP_DATES = {
    key: re.compile(name + rb"""(?:\s*=\s*["']|(?:\s[^<>]{0,200})?>)\s{0,200}(\d[^<"']{3,40})""")
    for key, name in (
        ("xmp original", b"exif:DateTimeOriginal"),
        ("xmp created", b"photoshop:DateCreated"),
        ("xmp digitized", b":CreateDate"),
    )
}


def orientation_of(exif: Image.Exif) -> int:
    """Return the EXIF orientation, from 1 to 8."""
    with suppress(Exception):
        value = int(exif.get(Base.Orientation, 1))
        if 1 <= value <= 8:
            return value
    return 1


def dates_in(exif: Image.Exif, xmp: Iterable[bytes]) -> dict[str, str]:
    """Return the text of each date tag that the photo has, under the keys that `dates.Evidence` describes."""
    tags: list[tuple[str, object]] = []
    with suppress(Exception):
        details = exif.get_ifd(IFD.Exif)
        tags += [("original", details.get(Base.DateTimeOriginal)), ("digitized", details.get(Base.DateTimeDigitized))]
    for key, tag in (("original", Base.DateTimeOriginal), ("saved", Base.DateTime)):  # RAW files have the first here
        with suppress(Exception):
            tags.append((key, exif.get(tag)))
    for packet in xmp:
        before, pantry, rest = packet.partition(b"<xmpMM:Pantry")  # it describes the files that this one was made from
        own = before + rest.rpartition(b"</xmpMM:Pantry>")[2] if pantry else packet
        tags += [(key, match[1].decode("latin-1")) for key, form in _XMP_DATES.items() if (match := form.search(own))]
    return {key: text[:40] for key, text in reversed(tags) if isinstance(text, str) and _YEAR.match(text)}


def exif_details(exif: Image.Exif) -> Details:
    details = Details()
    with suppress(Exception):
        title, comment, keywords = (
            bytes(exif.get(tag, b"")).decode("utf-16-le", "ignore").rstrip("\0")
            for tag in (Base.XPTitle, Base.XPComment, Base.XPKeywords)
        )
        details = Details(caption=as_caption(title, comment), keywords=as_keywords(keywords.split(";")))
    with suppress(Exception):
        details = details._replace(
            rating=as_rating(exif.get(Base.Rating)),
            caption=as_caption(_decoded(exif.get(Base.ImageDescription))) or details.caption,
            camera=as_camera(_decoded(exif.get(Base.Make)), _decoded(exif.get(Base.Model))),
        )
    with suppress(Exception):
        gps = exif.get_ifd(IFD.GPSInfo)
        north, east = (
            sum(float(part) / 60**place for place, part in enumerate(gps[tag]) if part.denominator)
            * (-1 if _decoded(gps.get(side)).upper().startswith(("S", "W")) else 1)
            for tag, side in ((GPS.GPSLatitude, GPS.GPSLatitudeRef), (GPS.GPSLongitude, GPS.GPSLongitudeRef))
        )
        details = details._replace(position=as_position(north, east))
    return details


def iptc_details(image: ImageFile.ImageFile) -> Details:
    with suppress(Exception):
        tags = IptcImagePlugin.getiptcinfo(image) or {}
        keywords = tags.get(_IPTC_KEYWORDS)
        return Details(
            caption=as_caption(_decoded(tags.get(_IPTC_CAPTION)), _decoded(tags.get(_IPTC_TITLE))),
            keywords=as_keywords(map(_decoded, keywords if isinstance(keywords, list) else [keywords])),
        )
    return Details()


def _decoded(value: object) -> str:
    """Decode EXIF's or IPTC's text as the Metadata Working Group says: as UTF-8 if it is valid, else as Latin-1."""
    data = value.encode("latin-1", "replace") if isinstance(value, str) else value if isinstance(value, bytes) else b""
    try:
        return data.partition(b"\0")[0].decode()
    except UnicodeDecodeError:
        return data.partition(b"\0")[0].decode("cp1252", "replace")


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
