"""This package tells a file's format, and where its pixels and tags lie, without decoding either.

Damage ends a list of parts early and is left for the decoder to report. Only a file past a limit raises an error.
"""

import re
from collections.abc import Callable, Iterator

from faceorg.photos.containers.chunks import jpeg_parts, png_parts, webp_parts
from faceorg.photos.containers.heif import box_parts
from faceorg.photos.containers.jxl import jxl_parts
from faceorg.photos.containers.part import Data, Part, Role
from faceorg.photos.containers.tiff import holds_sensor_data, tiff_parts
from faceorg.photos.limits import MAX_METADATA, MAX_PARTS, TOO_MUCH_METADATA, BadPhoto

_TIFF = rb"II[*+]\0|MM\0[*+]"
_RAW_TIFF = rb"IIR[OS]|MMOR|IIU\0"
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "WEBP": rb"RIFF....WEBP",
    "JXL": rb"\xff\x0a|\0\0\0\x0cJXL \r\n\x87\n",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "RAW": _RAW_TIFF + rb"|II\*\0....(CR\x02|IIII)|FUJIFILM|....ftypcrx |\0MRM|FOVb|II....HEAPCCDR",
    "TIFF": _TIFF,
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1(....){1,5}avi[fs])",
    "HEIF": rb"....ftyp(he[iv][cxms]|m[is]f1)",
}
_READERS: dict[bytes, Callable[[Data], Iterator[Part]]] = {
    _SIGNATURES["JPEG"]: jpeg_parts,
    _SIGNATURES["PNG"]: png_parts,
    _SIGNATURES["WEBP"]: webp_parts,
    _SIGNATURES["JXL"]: jxl_parts,
    _TIFF + b"|" + _RAW_TIFF: tiff_parts,
    rb"....ftyp": box_parts,
}


def format_of(data: Data) -> str:
    """Return Pillow's name for the file's format, or "RAW"."""
    head = data[:64]
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return "RAW" if name == "TIFF" and holds_sensor_data(data) else name
    raise BadPhoto("it is not an image in a format that faceorg reads")


def parts_of(data: Data) -> list[Part]:
    """Return the file's parts, clipped to its length. The list is empty for a format whose structure is not read."""
    head, size = data[:16], len(data)
    reader = next((reader for signature, reader in _READERS.items() if re.match(signature, head, re.DOTALL)), None)
    parts: list[Part] = []
    metadata = 0
    for role, start, end in reader(data) if reader else ():
        parts.append(part := Part(role, min(start, end, size), min(end, size)))
        if role not in (Role.PIXELS, Role.UNREAD):
            metadata += part.end - part.start
        if role is Role.EXIF and metadata <= MAX_METADATA:
            metadata += _repeated(data[part.start : part.end].removeprefix(b"Exif\0\0"))
        if metadata > MAX_METADATA:
            raise BadPhoto(TOO_MUCH_METADATA)
        if len(parts) > MAX_PARTS:
            raise BadPhoto(f"it is split into more than {MAX_PARTS:,} parts")
    return parts


def _repeated(exif: bytes) -> int:
    """Return how many bytes EXIF gains when it is read, since many of its tags can point at the same bytes."""
    return max(0, sum(end - start for role, start, end in tiff_parts(exif) if role is Role.METADATA) - len(exif))
