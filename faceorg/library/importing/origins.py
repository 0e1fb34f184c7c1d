"""Record which picture an exported region was placed on, and tell later whether a photo still is that picture.

An origin is the photo's content hash, its stored size, and a tiny grey copy of the stored picture, with spaces between.
"""

import base64
import io
import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from faceorg.geometry import ORIENTATIONS, Box, inverse, turned_array, turned_size
from faceorg.library.open_library import OpenLibrary

if TYPE_CHECKING:
    from PIL.Image import Image

_SIDE = 16  # of the grey copy, which is too coarse to show a face
_SAME_PICTURE = 0.98  # the least correlation of two grey copies
_SAME_PART = 0.95  # the same for a crop, whose edges are only estimated
_LEAST_CELLS = 3  # along each side of a crop; fewer would match by chance
_SAME_SHAPE = 0.02  # how far the aspect ratios may differ
_EVEN = 2.0  # the standard deviation of grey levels below which nothing is to be seen
_LEAST_PART = 8  # pixels of the thumbnail; a smaller part may hide a face


def origin_of(library: OpenLibrary, photo: int, orientation: int) -> str:
    """Return a photo's origin. `orientation` turns its stored image into the one that the library shows."""
    row, grey = library.store.photos[photo], _grey(library, photo)
    width, height = turned_size(row.size, orientation)
    copy = b"" if grey is None else turned_array(grey, inverse(orientation)).tobytes()
    return f"{_pixel_hash(row.content)} {width}x{height} {base64.b64encode(copy).decode()}".strip()


def has_same_pixels(library: OpenLibrary, photo: int, origin: str) -> bool:
    return origin.partition(" ")[0] == _pixel_hash(library.store.photos[photo].content)


def turns_from(library: OpenLibrary, photo: int, origin: str) -> list[int]:
    """Return each turn that makes the origin's picture look like the photo. There is none after a crop."""
    if (parsed := _parse(origin)) is None or (now := _grey(library, photo)) is None:
        return []
    size, then = parsed
    across, down = library.store.photos[photo].size
    shapes = {turn: turned_size(size, turn) for turn in ORIENTATIONS}
    return [
        turn
        for turn, (wide, high) in shapes.items()
        if abs(wide * down - high * across) < _SAME_SHAPE * high * across
        and _unit(turned_array(then, turn)) @ _unit(now) >= _SAME_PICTURE
    ]


def is_crop_of(library: OpenLibrary, photo: int, origin: str, turn: int, part: Box) -> bool:
    """Return whether a photo looks like a part, given in fractions, of the origin's picture after a turn."""
    from PIL.Image import Resampling

    if (parsed := _parse(origin)) is None or (image := _thumbnail(library, photo)) is None:
        return False
    x, y, width, height = part.to_pixels(_SIDE, _SIDE)
    left, top = max(math.ceil(x), 0), max(math.ceil(y), 0)
    right, bottom = min(math.floor(x + width), _SIDE), min(math.floor(y + height), _SIDE)
    if min(right - left, bottom - top) < _LEAST_CELLS:
        return False
    across, down = image.width / width, image.height / height
    whole_cells = (
        (left - x) * across,
        (top - y) * down,
        min((right - x) * across, image.width),
        min((bottom - y) * down, image.height),
    )
    now = np.array(image.resize((right - left, bottom - top), Resampling.BILINEAR, whole_cells))
    return bool(_unit(turned_array(parsed[1], turn)[top:bottom, left:right]) @ _unit(now) >= _SAME_PART)


def is_blank(library: OpenLibrary, photo: int, box: Box) -> bool:
    """Return whether a part of a photo, given in fractions, is one even shade and so shows no face."""
    if (image := _thumbnail(library, photo)) is None:
        return False
    x, y, width, height = map(round, box.to_pixels(*image.size))
    part = np.asarray(image)[y : y + height, x : x + width]
    return min(part.shape) >= _LEAST_PART and float(part.std()) < _EVEN


def _parse(origin: str) -> tuple[tuple[float, float], NDArray[np.uint8]] | None:
    """Return an origin's size and grey copy, or None if either is missing or damaged."""
    try:
        _, size, copy = origin.split()
        width, height = map(float, size.split("x"))
        grey = np.frombuffer(base64.b64decode(copy), np.uint8).reshape(_SIDE, _SIDE)
    except ValueError:
        return None
    return ((width, height), grey) if min(width, height) > 0 else None


def _pixel_hash(content: str) -> str:
    return content.partition("/")[0]  # the rest is the orientation tag


def _thumbnail(library: OpenLibrary, photo: int) -> "Image | None":
    from PIL.Image import open as open_image

    try:
        return open_image(io.BytesIO(library.thumbnails.photo(photo) or b""), formats=["JPEG"]).convert("L")
    except OSError:
        return None


def _grey(library: OpenLibrary, photo: int) -> NDArray[np.uint8] | None:
    from PIL.Image import Resampling

    image = _thumbnail(library, photo)
    return np.array(image.resize((_SIDE, _SIDE), Resampling.BILINEAR)) if image else None


def _unit(grey: NDArray[np.uint8]) -> NDArray[np.float64]:
    centred: NDArray[np.float64] = grey.ravel() - grey.mean()
    return centred / (np.linalg.norm(centred) or 1)
