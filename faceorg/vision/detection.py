"""What the backends share: a detected face, the sizes that are searched, and when two detections are one face."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faceorg.geometry import Box, overlap

Floats = NDArray[np.float32]

# Long sides, in pixels, of the copies of a photo that are searched.
USUAL_SIDE = 640
CLOSE_UP_SIDE = 160
CROWD_SIDE = 1920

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

    def overlaps(self, other: "Detection") -> bool:
        return same_face(self.box, other.box)


@dataclass(frozen=True, eq=False)
class FoundFace:
    detection: Detection  # in pixels of the upright, full-size photo
    embedding: Floats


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
