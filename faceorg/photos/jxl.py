"""Present a JPEG XL file as a Pillow image, whose pixels are decoded only when it is loaded."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import imagecodecs
import numpy as np
from PIL import Image, ImageFile
from PIL.ExifTags import Base

from faceorg.photos.containers import parts_of
from faceorg.photos.containers.jxl import layout_of
from faceorg.photos.containers.part import Role, number
from faceorg.photos.limits import MAX_METADATA

_MOST_PACKED = 8  # boxes that are unpacked; a photo has one of EXIF and one of XMP


class JxlImageFile(ImageFile.ImageFile):
    """The image is as stored, and its EXIF has the codestream's orientation, which overrules the tag's."""

    format = "JXL"

    def _open(self) -> None:
        assert self.fp is not None
        self._encoded = self.fp.read()
        if not (layout := layout_of(self._encoded)):
            raise SyntaxError("no codestream")
        self._size, self._mode = (layout.width, layout.height), "RGB"
        tags = list(_tags(self._encoded))
        self.info["xmp packets"] = tuple(value for role, value in tags if role is Role.XMP)
        self._exif = Image.Exif()
        with suppress(Exception):  # damaged tags count as absent
            self._exif.load(next(value for role, value in tags if role is Role.EXIF))
        self.getexif()[Base.Orientation] = layout.orientation

    def load(self) -> Any:
        if encoded := self._encoded:
            image = _image(imagecodecs.jpegxl_decode(encoded, index=0, keeporientation=True, numthreads=1))
            self.im, self._mode, self._encoded = image.im, image.mode, b""
        return Image.Image.load(self)


def _tags(data: bytes) -> Iterator[tuple[Role, bytes]]:
    """Yield the EXIF and XMP. A compressed box counts as damaged if it holds more than the limit on metadata."""
    parts, room = parts_of(data), MAX_METADATA
    yield from ((role, data[start:end]) for role, start, end in parts if role in (Role.EXIF, Role.XMP))
    for _, start, end in [part for part in parts if part.role is Role.PACKED][:_MOST_PACKED]:
        if room and (label := data[start : start + 4]) in (b"Exif", b"xml "):
            with suppress(imagecodecs.BrotliError):
                value = bytes(imagecodecs.brotli_decode(data[start + 4 : end], out=room))
                room -= len(value)
                yield (Role.XMP, value) if label == b"xml " else (Role.EXIF, value[4 + number(value, 0, 4) :])


def _image(pixels: Any) -> Image.Image:
    """Return decoded samples of any depth as an 8-bit image."""
    if pixels.dtype.kind == "f":
        pixels = np.nan_to_num(pixels).clip(0, 1) * 255
    elif pixels.dtype != np.uint8:  # the samples may have any depth from 9 to 16 bits
        pixels = pixels >> max(1, int(pixels.max()).bit_length() - 8)
    return Image.fromarray(pixels.astype(np.uint8, copy=False))
