"""Record which picture an exported region was placed on, and tell later whether a photo still is that picture.

An origin is the photo's content hash, its stored size, and a tiny grey copy of the stored picture, with spaces between.
"""

import base64
import io

import numpy as np
from numpy.typing import NDArray

from faceorg.geometry import ORIENTATIONS, inverse, turned_array, turned_size
from faceorg.library.open_library import OpenLibrary

_SIDE = 16  # of the grey copy, which is too coarse to show a face
_SAME_PICTURE = 0.98  # the least correlation of two grey copies
_SAME_SHAPE = 0.02  # how far the aspect ratios may differ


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
    try:
        _, size, copy = origin.split()
        width, height = map(float, size.split("x"))
        then = np.frombuffer(base64.b64decode(copy), np.uint8).reshape(_SIDE, _SIDE)
    except ValueError:
        return []
    if (now := _grey(library, photo)) is None or min(width, height) <= 0:
        return []
    across, down = library.store.photos[photo].size
    shapes = {turn: turned_size((width, height), turn) for turn in ORIENTATIONS}
    return [
        turn
        for turn, (wide, high) in shapes.items()
        if abs(wide * down - high * across) * (1 / _SAME_SHAPE) < high * across
        and _unit(turned_array(then, turn)) @ _unit(now) >= _SAME_PICTURE
    ]


def _pixel_hash(content: str) -> str:
    return content.partition("/")[0]  # the rest is the orientation tag


def _grey(library: OpenLibrary, photo: int) -> NDArray[np.uint8] | None:
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(library.thumbnails.photo(photo) or b""), formats=["JPEG"])
        return np.array(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR))
    except OSError:
        return None


def _unit(grey: NDArray[np.uint8]) -> NDArray[np.float64]:
    centred: NDArray[np.float64] = grey.ravel() - grey.mean()
    return centred / (np.linalg.norm(centred) or 1)
