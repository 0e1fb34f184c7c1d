"""Put new tags into the bytes of a JPEG, PNG or WebP file, without encoding its pixels again."""

import io
import re
import struct
import zlib
from collections.abc import Iterator

from PIL import Image
from PIL.ExifTags import Base

from faceorg.photos.containers import format_of, parts_of
from faceorg.photos.containers.part import Role, number

_EXIF, _XMP = b"Exif\0\0", b"http://ns.adobe.com/xap/1.0/\0"
_MORE_XMP = b"http://ns.adobe.com/xmp/extension/\0"
_PNG_XMP = b"XML:com.adobe.xmp\0"
_EMPTY_EXIF = b"II*\0\x08\0\0\0" + bytes(6)
_DATE = re.compile(rb"\d{4}:\d\d:\d\d \d\d:\d\d:\d\d")
_HAS_ALPHA, _HAS_EXIF, _HAS_XMP = 0x10, 0x08, 0x04  # WebP's flags


def with_tags(data: bytes, xmp: bytes, orientation: int | None, date: str | None) -> bytes | None:
    """Return the file with `xmp` in place of its packet, or None if its format or EXIF has no room for that.

    `orientation` is written to EXIF, and `date`, in EXIF's form, takes the place of each date there.
    """
    embed = {"JPEG": _in_jpeg, "PNG": _in_png, "WEBP": _in_webp}.get(format_of(data))
    found = (data[start:end].removeprefix(_EXIF) for role, start, end in parts_of(data) if role is Role.EXIF)
    exif = next(found, b"")
    if date:
        exif = _DATE.sub(date.encode(), exif)
    try:
        exif = _with_orientation(exif or _EMPTY_EXIF, orientation) if orientation else exif
        return embed(data, exif, xmp) if embed else None
    except struct.error:  # damaged EXIF, or a segment too long for JPEG
        return None


def _with_orientation(exif: bytes, orientation: int) -> bytes:
    """Append a new first directory. Nothing else moves, because maker notes hold offsets that nobody can mend."""
    order = "<" if exif.startswith(b"II") else ">"
    [first] = struct.unpack_from(order + "I", exif, 4)
    [count] = struct.unpack_from(order + "H", exif, first)
    entries = dict(struct.unpack_from(order + "H10s", exif, first + 2 + 12 * place) for place in range(count))
    [following] = struct.unpack_from("4s", exif, first + 2 + 12 * count)
    entries[Base.Orientation] = struct.pack(order + "HIH2x", 3, 1, orientation)
    exif += bytes(len(exif) % 2)
    table = b"".join(struct.pack(order + "H10s", *entry) for entry in sorted(entries.items()))
    directory: bytes = struct.pack(order + "H", len(entries)) + table + following
    return exif[:4] + struct.pack(order + "I", len(exif)) + exif[8:] + directory


def _in_jpeg(data: bytes, exif: bytes, xmp: bytes) -> bytes:
    labels = {Role.EXIF: _EXIF, Role.XMP: _XMP}
    parts = parts_of(data)
    if b"Region" in b"".join(data[start:end] for role, start, end in parts if role is Role.MORE_XMP):
        labels[Role.MORE_XMP] = _MORE_XMP  # it holds former names; otherwise it may hold a depth map, and stays
    at = 4 + number(data, 4, 2) if data[2:4] == b"\xff\xe0" else 2  # JFIF's segment must come first
    bodies = [_EXIF + exif] * bool(exif) + [_XMP + xmp]
    pieces = [data[:at], *(b"\xff\xe1" + struct.pack(">H", len(body) + 2) + body for body in bodies)]
    for role, start, end in parts:
        if role in labels:
            pieces.append(data[at : start - 4 - len(labels[role])])
            at = end
    return b"".join([*pieces, data[at:]])


def _in_png(data: bytes, exif: bytes, xmp: bytes) -> bytes:
    bodies = [b"eXIf" + exif] * bool(exif) + [b"iTXt" + _PNG_XMP + bytes(4) + xmp]
    at = 20 + number(data, 8, 4)  # after the header
    pieces = [data[:at], *(struct.pack(f">I{len(b)}sI", len(b) - 4, b, zlib.crc32(b)) for b in bodies)]
    for role, start, end in parts_of(data):
        is_xmp = role is Role.TEXT and data.startswith((_PNG_XMP, b"Raw profile type xmp\0"), start + 4)
        if is_xmp or role is Role.EXIF:
            pieces.append(data[at : start - (4 if is_xmp else 8)])
            at = end + 4
    return b"".join([*pieces, data[at:]])


def _in_webp(data: bytes, exif: bytes, xmp: bytes) -> bytes:
    chunks = [(label, body) for label, body in _webp_chunks(data) if label not in (b"EXIF", b"XMP ")]
    if chunks[0][0] == b"VP8X":
        header = chunks.pop(0)[1]
    else:
        with Image.open(io.BytesIO(data), formats=["WEBP"]) as image:
            sides = b"".join((side - 1).to_bytes(3, "little") for side in image.size)
            header = bytes([_HAS_ALPHA * image.has_transparency_data, 0, 0, 0]) + sides
    header = bytes([header[0] | _HAS_XMP | _HAS_EXIF * bool(exif)]) + header[1:]
    chunks = [(b"VP8X", header), *chunks, *[(b"EXIF", exif)] * bool(exif), (b"XMP ", xmp)]
    content = b"".join(label + struct.pack("<I", len(body)) + body + bytes(len(body) % 2) for label, body in chunks)
    return b"RIFF" + struct.pack("<I", len(content) + 4) + b"WEBP" + content


def _webp_chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    return ((data[start - 8 : start - 4], data[start:end]) for _, start, end in parts_of(data))
