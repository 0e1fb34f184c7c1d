"""Boxes, how much they overlap, and EXIF's eight orientations.

An orientation is a number from 1 to 8 that says how to turn and mirror a stored image to make it upright.
The same numbers describe any turn from one version of a picture to another.
"""

import math
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

_Length = TypeVar("_Length", bound=float)


class _Turn(NamedTuple):
    swaps_axes: bool  # done first
    flips_x: bool
    flips_y: bool
    in_pillow: str | None  # the member of `Image.Transpose` that does all three


_TURNS = {
    1: _Turn(False, False, False, None),
    2: _Turn(False, True, False, "FLIP_LEFT_RIGHT"),
    3: _Turn(False, True, True, "ROTATE_180"),
    4: _Turn(False, False, True, "FLIP_TOP_BOTTOM"),
    5: _Turn(True, False, False, "TRANSPOSE"),
    6: _Turn(True, True, False, "ROTATE_270"),
    7: _Turn(True, True, True, "TRANSVERSE"),
    8: _Turn(True, False, True, "ROTATE_90"),
}
ORIENTATIONS = tuple(_TURNS)
CLOCKWISE = {0: 1, 90: 6, 180: 3, 270: 8}
"""The orientation that turns an image clockwise by so many degrees."""


class Box(NamedTuple):
    """A rectangle given by its top-left corner and its size, in pixels or in fractions of an image."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def from_edges(cls, left: float, top: float, right: float, bottom: float) -> "Box":
        return cls(left, top, right - left, bottom - top)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def contains(self, x: float, y: float) -> bool:
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height

    def to_fractions(self, width: float, height: float) -> "Box":
        """Convert from pixels to fractions of an image of this size."""
        return Box(self.x / width, self.y / height, self.width / width, self.height / height)

    def to_pixels(self, width: float, height: float) -> "Box":
        """Convert from fractions to pixels of an image of this size."""
        return Box(self.x * width, self.y * height, self.width * width, self.height * height)

    def clipped(self, size: tuple[float, float] = (1.0, 1.0)) -> "Box | None":
        """Return the part that lies inside an image of this size, or None if no part does."""
        if not all(map(math.isfinite, self)):
            return None
        left, top = max(self.x, 0.0), max(self.y, 0.0)
        inside = Box.from_edges(left, top, min(self.x + self.width, size[0]), min(self.y + self.height, size[1]))
        return inside if min(inside.width, inside.height) > 1e-5 else None

    def turned(self, orientation: int, size: tuple[float, float] = (1, 1)) -> "Box":
        """Return where the box lies after its image is turned. `size` is the image's size before the turn."""
        turn = _TURNS[orientation]
        across, down = turned_size(size, orientation)
        x, y, width, height = (self.y, self.x, self.height, self.width) if turn.swaps_axes else self
        return Box(across - x - width if turn.flips_x else x, down - y - height if turn.flips_y else y, width, height)


class Overlap(NamedTuple):
    """The area that two boxes share, measured in two ways."""

    of_union: float  # intersection over union
    of_smaller: float  # the share of the smaller box that the larger one covers


def overlap(one: Box, other: Box) -> Overlap:
    """Measure the area that two boxes share. Both measures are 0 if they share none."""
    across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
    down = min(one.y + one.height, other.y + other.height) - max(one.y, other.y)
    if across <= 0 or down <= 0 or (shared := across * down) == 0:
        return Overlap(0.0, 0.0)
    return Overlap(shared / (one.area + other.area - shared), shared / min(one.area, other.area))


@cache
def inverse(orientation: int) -> int:
    """Return the orientation that undoes this one."""
    return next(other for other in ORIENTATIONS if compose(orientation, other) == 1)


def compose(first: int, second: int) -> int:
    """Return the one orientation that does the same as `first` followed by `second`."""
    swaps_axes, flips_x, flips_y, _ = _TURNS[first]
    then = _TURNS[second]
    flips_x, flips_y = turned_size((flips_x, flips_y), second)
    both = swaps_axes != then.swaps_axes, flips_x != then.flips_x, flips_y != then.flips_y
    return next(orientation for orientation, turn in _TURNS.items() if turn[:3] == both)


def is_mirrored(orientation: int) -> bool:
    """Return whether the orientation makes a mirror image, in which left and right eyes change places."""
    return sum(_TURNS[orientation][:3]) % 2 == 1


def turned_size(size: tuple[_Length, _Length], orientation: int) -> tuple[_Length, _Length]:
    """Return an image's width and height after the turn."""
    return (size[1], size[0]) if _TURNS[orientation].swaps_axes else (size[0], size[1])


def turned_points(points: ArrayLike, orientation: int, size: tuple[float, float] = (1, 1)) -> NDArray[np.float64]:
    """Return where rows of (x, y) lie after their image is turned. `size` is the image's size before the turn."""
    turn = _TURNS[orientation]
    swapped = np.asarray(points, np.float64)[:, :: -1 if turn.swaps_axes else 1]
    return np.where((turn.flips_x, turn.flips_y), turned_size(size, orientation) - swapped, swapped)


def turned_landmarks(points: ArrayLike, orientation: int, size: tuple[float, float]) -> NDArray[np.float32]:
    """Turn a face's five landmarks. In a mirror image the eyes change places, and so do the corners of the mouth."""
    turned = turned_points(points, orientation, size).astype(np.float32)
    return turned[[1, 0, 2, 4, 3]] if is_mirrored(orientation) and len(turned) else turned


def turned_array(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Return a turned view of an array whose first two axes are an image's rows and columns."""
    turn = _TURNS[orientation]
    swapped = pixels.swapaxes(0, 1) if turn.swaps_axes else pixels
    return swapped[:: -1 if turn.flips_y else 1, :: -1 if turn.flips_x else 1]


def turned_image(image: "Image", orientation: int) -> "Image":
    """Return a turned copy of a Pillow image, or the image itself for orientation 1."""
    from PIL.Image import Transpose

    name = _TURNS[orientation].in_pillow
    return image.transpose(Transpose[name]) if name else image
