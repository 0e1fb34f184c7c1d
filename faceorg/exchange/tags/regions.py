"""Named face regions, and how they are matched to faces. Files place them on the stored image, before any turn."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from faceorg.geometry import Box, overlap

_OF_UNION = 0.08  # low, because a region round head and shoulders has many times a detection's area
_OF_SMALLER = 0.7


@dataclass(frozen=True)
class Region:
    name: str
    box: Box  # in fractions of the image
    contact: str = field(default="", compare=False)
    """Who the name stands for in the program that gave it, as "picasa:b8e4"."""
    size: tuple[float, float] | None = field(default=None, compare=False)
    """The width and height of the image that the region was placed on, if they are stated."""
    origin: str = field(default="", compare=False)
    """What faceorg's own export recorded about that image."""


def face_overlap(one: Box, other: Box) -> float:
    """Return the intersection over union of two boxes, or 0 if they are not round the same face."""
    shared = overlap(one, other)
    centred = one.contains(*other.centre) and other.contains(*one.centre)
    return shared.of_union if shared.of_union >= _OF_UNION and (centred or shared.of_smaller >= _OF_SMALLER) else 0.0


def pair_up(ones: Sequence[Box], others: Sequence[Box]) -> dict[int, int]:
    """Map indices in `ones` to indices of the same faces in `others`. The largest overlaps are paired first."""
    scored = [(-iou, i, j) for i, a in enumerate(ones) for j, b in enumerate(others) if (iou := face_overlap(a, b))]
    pairs: dict[int, int] = {}
    for _, one, other in sorted(scored):
        if one not in pairs and other not in pairs.values():
            pairs[one] = other
    return pairs
