"""What the backends share: a detected face, the sizes that are searched, and when two detections are one face."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from faceorg.geometry import Box, overlap, turned_landmarks
from faceorg.photos.picture import Picture

Floats = NDArray[np.float32]

# Long sides, in pixels, of the copies of a photo that are searched.
USUAL_SIDE = 640
CLOSE_UP_SIDE = 160
CROWD_SIDE = 1920
_PANORAMA = 2.3  # a photo that is this many times as long as it is wide is searched as a row of usual ones
_MOST_STRETCH = 12
_VERY_LARGE = 4800  # from this long side on, decoding a photo costs more than searching a large copy

# Two boxes are round the same face if they pass either threshold.
_OF_UNION = 0.3
_OF_SMALLER = 0.7


@dataclass(frozen=True, eq=False)
class Detection:
    box: Box
    score: float
    landmarks: Floats  # 5 × 2: eyes, nose, mouth corners, each pair from the left of the photo

    def placed(self, scale: float, left: float = 0, top: float = 0) -> "Detection":
        """Convert to the photo's pixels, from those of a piece that starts at (left, top) and is shrunk by `scale`."""
        x, y, width, height = self.box
        box = Box(x * scale + left, y * scale + top, width * scale, height * scale)
        return Detection(box, self.score, (self.landmarks * scale + (left, top)).astype(np.float32))

    def turned(self, orientation: int, size: tuple[float, float]) -> "Detection":
        """Return where the face lies after its image, which has this size, is turned."""
        return Detection(
            self.box.turned(orientation, size), self.score, turned_landmarks(self.landmarks, orientation, size)
        )

    @property
    def is_upright(self) -> bool:
        """Whether the mouth is more below the eyes than beside or above them."""
        across, down = self.landmarks[3:].mean(axis=0) - self.landmarks[:2].mean(axis=0)
        return bool(down > abs(across))

    def overlaps(self, other: "Detection") -> bool:
        return same_face(self.box, other.box)


@dataclass(frozen=True, eq=False)
class FoundFace:
    detection: Detection  # in pixels of the upright, full-size photo
    embedding: Floats


class Detected(NamedTuple):
    faces: list[Detection]
    leads: list[Detection]
    """Where the detector responded at all. Most of these that are not among `faces` are nothing."""


class Scores(NamedTuple):
    """What one detector's scores mean."""

    fair: float  # seldom reached by anything but a face
    clear: float  # enough to turn a photo by
    sure: float  # seldom reached by a face that is not upright


def stretch(width: int, height: int) -> float:
    """Return how many times longer a panorama's copies must be to show faces as those of a usual photo do, else 1."""
    shape = max(width, height) / min(width, height)
    return min(shape * 3 / 4, _MOST_STRETCH) if shape > _PANORAMA else 1


def may_hide_small_faces(picture: Picture, found: list[Detection]) -> bool:
    """Return whether a larger copy is worth searching, although the usual one showed no crowd.

    It is for a large file with no orientation tag, such as a scan, and for a very large photo that seems empty.
    """
    full = max(picture.width, picture.height) / stretch(picture.width, picture.height)
    return full > _VERY_LARGE and not found if picture.states_orientation else full > CROWD_SIDE


def tile_starts(length: int, tile: int) -> list[int]:
    """Return where tiles start that cover a length and overlap by a fifth."""
    return [*range(0, length - tile, round(tile * 0.8)), max(0, length - tile)]


def same_face(one: Box, other: Box) -> bool:
    """Return whether two detected boxes overlap enough to be round the same face."""
    shared = overlap(one, other)
    return shared.of_union > _OF_UNION or shared.of_smaller > _OF_SMALLER


def distinct(detections: Iterable[Detection]) -> list[Detection]:
    """Return the highest-scoring detection of each face, from the highest score down."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda one: -one.score):
        if not any(detection.overlaps(other) for other in kept):
            kept.append(detection)
    return kept
