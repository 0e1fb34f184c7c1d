"""Tell from thumbnails whether two pictures are the same: a fingerprint proposes, and a close comparison decides.

Libraries store fingerprints, so a change to how they are computed needs a migration that empties their table.
"""

import io
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageFilter

from faceorg.arrays import Floats

_SIDE = 32
_FREQUENCIES = 8
_BITS = 48
_DOUBTFUL_BITS = 6
_BLANK = 1.5  # grey levels of deviation, under which nothing tells one picture from another
_SKETCH_LENGTH = 250  # so that the numbers fit in bytes
_COLOUR_SHIFT = 14  # levels of chroma, which allows for a colour profile that a messenger dropped
_NOISE = 8.0  # grey levels
_EDGE_SHARE = 0.3  # of the local contrast, since resampling changes edges most

_steps = np.arange(_FREQUENCIES)
_COSINES = np.cos(np.pi * np.outer(_steps, np.arange(_SIDE) + 0.5) / _SIDE)
_WEIGHTS = np.hypot(*np.meshgrid(_steps, _steps))  # these even out a photo's spectrum, and drop its brightness
# Rows of a Hadamard matrix mix the frequencies, so that a symmetric picture has no more doubtful bits than another.
_MIX = np.array([[(-1) ** (row & column).bit_count() for column in range(_FREQUENCIES**2)] for row in range(_BITS)])
_FLIPS = np.array(sorted(np.ndindex((2,) * _DOUBTFUL_BITS), key=sum))


class Fingerprint(NamedTuple):
    keys: list[int]
    """The picture's own hash, and then those that a copy may have. A blank picture has none."""
    sketch: bytes
    """Its lowest frequencies, which rank the pictures that have one of those hashes."""


def fingerprint(jpeg: bytes) -> Fingerprint:
    with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
        whole = image.size
        drafted = image.draft("L", (2 * _SIDE, _SIDE) if whole[0] > whole[1] else (_SIDE, 2 * _SIDE))
        small = image.convert("F").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR, drafted and drafted[1])
    grey = np.asarray(small)
    if grey.std() < _BLANK:
        return Fingerprint([], b"")
    spectrum = (_COSINES @ grey @ _COSINES.T * _WEIGHTS).ravel()
    mixed = _MIX @ spectrum
    key = (mixed > 0) @ (1 << np.arange(_BITS))
    keys = key ^ _FLIPS @ (1 << np.argsort(np.abs(mixed))[:_DOUBTFUL_BITS])
    sketch = (spectrum * _SKETCH_LENGTH / (np.linalg.norm(spectrum) or 1)).round().clip(-127, 127)
    return Fingerprint(keys.tolist(), sketch.astype(np.int8).tobytes())


def distances(sketch: bytes, others: list[bytes]) -> Floats:
    """Return how far each of the other sketches is from this one, from 0 to 2."""
    rows = np.frombuffer(b"".join([sketch, *others]), np.int8).reshape(-1, len(sketch)).astype(np.float32)
    found: Floats = np.linalg.norm(rows[1:] - rows[0], axis=1) / _SKETCH_LENGTH
    return found


def shrunk(jpeg: bytes, size: tuple[int, int], part: tuple[float, float, float, float] = (0, 0, 1, 1)) -> Floats:
    """Return a thumbnail, or the part with these edges as fractions, as a softened YCbCr array of this size."""
    with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
        image.draft("YCbCr", image.size)
        left, top, right, bottom = np.clip(part, 0, 1) * (image.size * 2)
        small = image.convert("YCbCr").resize(size, Image.Resampling.BILINEAR, (left, top, right, bottom))
    return np.asarray(Image.merge("RGB", small.split()).filter(ImageFilter.SMOOTH), np.float32)


def difference(one: Floats, other: Floats) -> float:
    """Return the largest local difference of two results of `shrunk`, as a share of what copying could cause there.

    It is the largest and not the mean, because frames of a burst may differ in one small place.
    """
    gap = one - other
    if np.abs(gap[..., 1:]).mean() > _COLOUR_SHIFT / 2:
        return float("inf")
    grey = (one[..., 0] + other[..., 0]) / 2
    edges = _around(grey, np.maximum) - _around(grey, np.minimum)
    noise = min(_NOISE, 1 + float(grey.std()) / 3)  # dark pictures differ by little
    brightness = np.abs(gap[1:-1, 1:-1, 0]) / (noise + _EDGE_SHARE * edges)
    colour = np.abs(_around(gap[..., 1:], np.add)).max() / 9 / (4 * _COLOUR_SHIFT)
    return float(max(brightness.max(), colour))


def _around(values: Floats, join: np.ufunc) -> Floats:
    """Join each inner value with its eight neighbours."""
    rows = join(join(values[:-2], values[1:-1]), values[2:])
    joined: Floats = join(join(rows[:, :-2], rows[:, 1:-1]), rows[:, 2:])
    return joined
