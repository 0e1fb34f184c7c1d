"""Whether a changed file still shows the same picture, and which way it was turned.

A turn is one of EXIF's eight orientations: what to do to the earlier picture to get the later one.
"""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Grid = NDArray[np.float64]
Size = tuple[int, int]

_TURNS = range(1, 9)
_SIDE = 32  # of the grey copies that are compared
_SAME_PICTURE = 0.97  # their correlation
_SAME_SHAPE = 0.03  # how far the aspect ratios may differ


def turn_between_tags(before: int, after: int) -> int:
    """For one stored image whose orientation tag was changed."""
    corners = np.arange(4.0).reshape(2, 2)
    return next(turn for turn in _TURNS if (_turned(_turned(corners, before), turn) == _turned(corners, after)).all())


def turn_between_thumbnails(before: bytes, after: bytes) -> int | None:
    """None if they show different pictures."""
    try:
        (old, old_shape), (new, new_shape) = _grey(before), _grey(after)
    except OSError:
        return None
    likeness = {
        turn: float((_turned(old, turn) * new).sum())
        for turn in _TURNS
        if abs((1 / old_shape if turn >= 5 else old_shape) / new_shape - 1) < _SAME_SHAPE
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    return best if best and likeness[best] >= _SAME_PICTURE else None


def turned_points(points: Grid, turn: int, before: Size, after: Size) -> Grid:
    """Rows of x and y, from the pixels of the earlier picture to those of the later."""
    shares = (points / before)[:, :: -1 if turn >= 5 else 1]
    turned: Grid = np.where(_flips(turn), 1 - shares, shares) * after
    return turned


def _flips(turn: int) -> tuple[bool, bool]:
    return turn in (2, 3, 6, 7), turn in (3, 4, 7, 8)


def _turned(grid: Grid, turn: int) -> Grid:
    across, down = _flips(turn)
    return (grid.T if turn >= 5 else grid)[:: -1 if down else 1, :: -1 if across else 1]


def _grey(jpeg: bytes) -> tuple[Grid, float]:
    """With no mean and a length of 1, and the picture's aspect ratio."""
    image = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
    grid = np.array(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR), np.float64)
    grid -= grid.mean()
    return grid / (np.linalg.norm(grid) or 1), image.width / image.height
