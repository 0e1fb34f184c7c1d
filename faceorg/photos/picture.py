"""The pixels of a photo, decoded no larger than they are needed.

Callers speak in pixels of the upright, full-size photo. The decoded image stays as it was stored,
and only the small pieces cut from it are turned.
"""

import io
import math
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from PIL import Image, UnidentifiedImageError

from faceorg.errors import InputError
from faceorg.photos.metadata import date_of, orientation_of

Area = tuple[float, float, float, float]
"""Left, top, right, bottom."""

MAX_PIXELS = 260_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF")
_FIRST_DECODE = 1400  # long side; enough for most faces, so that most photos are decoded once
_SHARP_ENOUGH = 0.6  # a piece may be enlarged from this share of its size before the file is decoded again
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# Pillow's own limit would refuse a 200 MP phone photo, and its warnings about odd tags name no file.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")


class BadPhoto(InputError):
    """The message is the cause alone: whoever read the file knows its name."""


class Picture:
    def __init__(self, data: bytes) -> None:
        """Read the header. The pixels wait until they are asked for."""
        self.data = data
        self._decoded: Image.Image | None = None
        self._reduction = 1.0
        with self._opened() as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            self.orientation = orientation_of(image.getexif())
            self.xmp: tuple[bytes, ...] = (image.info["xmp"],) if image.info.get("xmp") else ()
            self.taken = date_of(image.getexif(), self.xmp)
            # Pillow turns a TIFF by itself, and reports its upright size.
            self._turn = 1 if image.format == "TIFF" else self.orientation
            self._stored_size = image.size
        self.width, self.height = self._stored_size[:: -1 if self._turn >= 5 else 1]

    @classmethod
    def open(cls, path: bytes | str | os.PathLike[str]) -> "Picture":
        """Raises BadPhoto or OSError."""
        with open(path, "rb") as file:  # noqa: PTH123 (pathlib takes no bytes)
            return cls(file.read())

    def whole(self, side: int) -> Image.Image:
        """The upright photo in RGB, with a long side of `side` pixels."""
        scale = side / max(self.width, self.height)
        size = max(1, round(self.width * scale)), max(1, round(self.height * scale))
        return self.piece((0, 0, self.width, self.height), size)

    def piece(self, area: Area, size: tuple[int, int]) -> Image.Image:
        """An area, upright and in RGB, resized to `size`. Whatever lies outside the photo is black."""
        image = self._at_least(_SHARP_ENOUGH * size[0] / (area[2] - area[0]))
        left, top, right, bottom = (edge / self._reduction for edge in self._as_stored(area))
        if left < 0 or top < 0 or right > image.width or bottom > image.height:
            x, y = math.floor(left), math.floor(top)
            image = image.crop((x, y, math.ceil(right), math.ceil(bottom)))
            left, top, right, bottom = left - x, top - y, right - x, bottom - y
        stored_size = (size[1], size[0]) if self._turn >= 5 else size
        cut = image.resize(stored_size, Image.Resampling.BILINEAR, (left, top, right, bottom), reducing_gap=1.0)
        return cut.transpose(_TURNS[self._turn]) if self._turn in _TURNS else cut

    def _as_stored(self, area: Area) -> Area:
        left, top, right, bottom = area
        if self._turn in (2, 3, 6, 7):
            left, right = self.width - right, self.width - left
        if self._turn in (3, 4, 7, 8):
            top, bottom = self.height - bottom, self.height - top
        return (top, left, bottom, right) if self._turn >= 5 else (left, top, right, bottom)

    def _at_least(self, scale: float) -> Image.Image:
        if self._decoded is None or min(scale, 1) * self._reduction > 1:
            scale = min(1, max(scale, _FIRST_DECODE / max(self._stored_size)))
            width, height = self._stored_size
            with self._opened() as image:
                draft = image.draft("RGB", (math.ceil(width * scale), math.ceil(height * scale)))
                self._reduction = round(width / draft[1][2]) if draft else 1
                image.load()
                self._decoded = _in_rgb(image)
        return self._decoded

    @contextmanager
    def _opened(self) -> Iterator[Image.Image]:
        if not self.data:
            raise BadPhoto("the file is empty")
        try:
            yield Image.open(io.BytesIO(self.data), formats=_FORMATS)
        except UnidentifiedImageError as error:
            raise BadPhoto("it is not an image in a format that faceorg reads") from error
        except Image.DecompressionBombError as error:
            raise BadPhoto(f"it has more than {MAX_PIXELS // 10**6} million pixels") from error
        except MemoryError:
            raise
        except Exception as error:  # decoders report damage with exceptions of many kinds
            raise BadPhoto(f"the image is damaged: {error}") from error


def _in_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # Pillow would clip these at 255
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return image if image.mode == "RGB" else image.convert("RGB")
