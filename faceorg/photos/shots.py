"""Tell whether a RAW file and a JPEG or HEIC are one shot.

Their names make them candidates. Their times and cameras decide if they agree, and else the pictures do.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base

from faceorg.geometry import ORIENTATIONS, turned_image
from faceorg.photos.dates import shot_time
from faceorg.photos.metadata import dates_in
from faceorg.photos.picture import Picture
from faceorg.photos.quick_tags import quick_tags

_SAME_MOMENT = 5  # seconds; a phone stamps each half when it has finished processing it
_PREVIEW = 256  # long side of the copies that are cut to one shape
_SIDE, _BLOCK = 32, 4  # of the grey copies that are compared, and of the squares in which they may not differ
_MOST_DIFFERENCE = 0.4  # in any square, as a share of the picture's own contrast


class _Shot(NamedTuple):
    time: float | None
    camera: str


def same_shot(raw: bytes, developed: bytes) -> bool:
    """Return whether the files at these paths show one shot. Raise OSError or BadPhoto if either cannot be read."""
    one, other = _shot(raw), _shot(developed)
    same_camera = one.camera in other.camera or other.camera in one.camera
    if one.time and other.time:
        same_time = abs(one.time - other.time) <= _SAME_MOMENT
        if same_time == same_camera:
            return same_time
    # The time may have been corrected in one half, and some phones give each half another camera name.
    return _same_picture(Picture.open(raw).whole(_PREVIEW), Picture.open(developed).whole(_PREVIEW))


def _shot(path: bytes) -> _Shot:
    exif, camera = quick_tags(path).exif, ""
    with suppress(Exception):  # damaged tags count as absent
        camera = re.sub(r"[\W_]", "", exif.get(Base.Model, "")).lower()
    return _Shot(shot_time(dates_in(exif, ())), camera)


def _same_picture(raw: Image.Image, developed: Image.Image) -> bool:
    """Compare two pictures, allowing for another tone curve, a turn, and a central crop such as 16:9 from 3:2."""
    wanted = _grey(developed, developed.size)
    tones = np.sort(wanted, axis=None)
    for grey in _views(raw, developed.size):
        ranks = grey.argsort(axis=None, kind="stable").argsort().reshape(grey.shape)
        difference = np.abs(tones[ranks] - wanted).reshape(-1, _BLOCK, _SIDE // _BLOCK, _BLOCK).mean(axis=(1, 3))
        if difference.max() <= _MOST_DIFFERENCE * wanted.std():
            return True
    return False


def _views(image: Image.Image, shape: tuple[int, int]) -> Iterator[NDArray[np.float64]]:
    return (_grey(turned_image(image, turn), shape) for turn in ORIENTATIONS)


def _grey(image: Image.Image, shape: tuple[int, int]) -> NDArray[np.float64]:
    """Return a small grey copy of the largest central part that has this shape."""
    scale = min(image.width / shape[0], image.height / shape[1])
    left, top = max(0, (image.width - shape[0] * scale) / 2), max(0, (image.height - shape[1] * scale) / 2)
    middle = left, top, image.width - left, image.height - top
    return np.array(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, middle), np.float64)
