"""Read a file's EXIF and XMP from its headers alone, so that the RAW half of a pair costs a few small reads."""

from contextlib import suppress
from typing import BinaryIO, NamedTuple

from PIL import Image
from PIL.ExifTags import IFD, Base

from faceorg.photos.containers import parts_of
from faceorg.photos.containers.part import Data, Role, Sliced, number

_HEAD = 2**18  # bytes in which a camera's own tags lie
_TIFF_SIGNATURES = {b"II": b"II*\0", b"MM": b"MM\0*"}
_WANTED = (Base.Make, Base.Model, Base.Orientation, Base.DateTime, Base.DateTimeOriginal)


class QuickTags(NamedTuple):
    exif: Image.Exif
    xmp: tuple[bytes, ...]


def quick_tags(path: bytes) -> QuickTags:
    """Return the tags of a RAW, JPEG or HEIC file. Those that are damaged, or lie elsewhere, are left out."""
    with open(path, "rb") as file:  # noqa: PTH123 (pathlib takes no bytes)
        return tags_in(file)


def tags_in(file: BinaryIO) -> QuickTags:
    """Return the same for an open file."""
    data: Data = Sliced(file)
    if data[:8] == b"FUJIFILM":  # its tags are those of its JPEG preview
        start = number(data, 84, 4)
        data = data[start : start + _HEAD]
    parts, exif = parts_of(data), Image.Exif()
    with suppress(Exception):
        exif = _exif(file, data, [data[start:end] for role, start, end in parts if role is Role.EXIF])
    return QuickTags(exif, tuple(data[start:end] for role, start, end in parts if role is Role.XMP))


def _exif(file: BinaryIO, data: Data, blocks: list[bytes]) -> Image.Exif:
    """Return the tags of the shot, copied so that they outlive the open file."""
    main, details = Image.Exif(), None
    if blocks:
        main.load(blocks[0])
    elif data[4:12] == b"ftypcrx ":  # Canon's CR3 has a box for each directory of tags
        head, details = data[:_HEAD], Image.Exif()
        main.load(head.partition(b"CMT1")[2])
        details.load(head.partition(b"CMT2")[2])
    elif data[:4] in _TIFF_SIGNATURES.values():
        file.seek(0)
        main.load_from_fp(file)
    else:  # some makers change TIFF's signature and nothing else
        main.load(_TIFF_SIGNATURES[data[:2]] + data[4:_HEAD])
    copy = Image.Exif()
    with suppress(Exception):  # Pillow takes a GPS directory only from bytes
        copy[IFD.GPSInfo] = main.get_ifd(IFD.GPSInfo)
        data, copy = copy.tobytes(), Image.Exif()
        copy.load(data)
    copy.update({tag: main[tag] for tag in _WANTED if tag in main})
    with suppress(Exception):
        copy.get_ifd(IFD.Exif).update(details or main.get_ifd(IFD.Exif))
    return copy
