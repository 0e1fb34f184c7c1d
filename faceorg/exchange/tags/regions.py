"""Named face regions. Other programs place them on the stored image, before it is turned upright."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

_LEAST = 0.08  # intersection over union: a region round head and shoulders has many times a detection's area
_INVERSE = {6: 8, 8: 6}  # every other orientation undoes itself


class Box(NamedTuple):
    """The top-left corner and the size, as fractions of the image."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def of_pixels(cls, box: Sequence[float], width: float, height: float) -> Self:
        return cls(box[0] / width, box[1] / height, box[2] / width, box[3] / height)

    def pixels(self, width: float, height: float) -> tuple[float, float, float, float]:
        return self.x * width, self.y * height, self.width * width, self.height * height

    def clipped(self) -> "Box | None":
        """The part inside the image, if there is one."""
        if not all(map(math.isfinite, self)):
            return None
        left, top = max(self.x, 0.0), max(self.y, 0.0)
        width, height = min(self.x + self.width, 1.0) - left, min(self.y + self.height, 1.0) - top
        return Box(left, top, width, height) if min(width, height) > 1e-5 else None

    def upright(self, orientation: int) -> "Box":
        x, y, width, height = (self.y, self.x, self.height, self.width) if orientation > 4 else self
        if orientation in (2, 3, 6, 7):
            x = 1 - x - width
        if orientation in (3, 4, 7, 8):
            y = 1 - y - height
        return Box(x, y, width, height)

    def stored(self, orientation: int) -> "Box":
        return self.upright(_INVERSE.get(orientation, orientation))

    def likeness(self, other: "Box") -> float:
        """Intersection over union, or 0 if the two are not round the same face."""
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        if across <= 0 or down <= 0:
            return 0.0
        shared, areas = across * down, (self.width * self.height, other.width * other.height)
        ratio = shared / (sum(areas) - shared)
        centred = self._holds_centre_of(other) and other._holds_centre_of(self)
        return ratio if ratio >= _LEAST and (centred or shared >= 0.7 * min(areas)) else 0.0

    def _holds_centre_of(self, other: "Box") -> bool:
        x, y = other.x + other.width / 2, other.y + other.height / 2
        return self.x <= x <= self.x + self.width and self.y <= y <= self.y + self.height


@dataclass(frozen=True)
class Region:
    name: str
    box: Box


def pair_up(ones: Sequence[Box], others: Sequence[Box]) -> dict[int, int]:
    """Which of `others` is the same face as each of `ones`, by index. The closest pairs go first."""
    scored = [(-like, i, j) for i, a in enumerate(ones) for j, b in enumerate(others) if (like := a.likeness(b))]
    pairs: dict[int, int] = {}
    for _, one, other in sorted(scored):
        if one not in pairs and other not in pairs.values():
            pairs[one] = other
    return pairs
