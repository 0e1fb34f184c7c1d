"""YuNet (Wu, Peng and Yu, 2023) at one scale. It finds faces about 10 to 300 pixels wide."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from faceorg.vision.backends.runtime import Floats, Network

_STRIDES = (8, 16, 32)
_SAME_FACE = 0.3  # intersection over union
_INSIDE = 0.7  # the share of the smaller box that the other covers


@dataclass(frozen=True, eq=False)
class Detection:
    x: float
    y: float
    width: float
    height: float
    score: float
    landmarks: Floats  # 5 × 2: eyes, nose, mouth corners, each pair from the left of the photo

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def placed(self, scale: float, left: float = 0, top: float = 0) -> "Detection":
        """In the photo's pixels, for a detection in a piece that starts at (left, top) and was shrunk by `scale`."""
        box = self.x * scale + left, self.y * scale + top, self.width * scale, self.height * scale
        return Detection(*box, self.score, (self.landmarks * scale + (left, top)).astype(np.float32))

    def overlaps(self, other: "Detection") -> bool:
        across = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        down = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        if across <= 0 or down <= 0:
            return False
        shared, areas = across * down, (self.width * self.height, other.width * other.height)
        return shared > _SAME_FACE * (sum(areas) - shared) or shared > _INSIDE * min(areas)


def distinct(detections: Iterable[Detection]) -> list[Detection]:
    """The surest detection of each face, surest first."""
    kept: list[Detection] = []
    for detection in sorted(detections, key=lambda one: -one.score):
        if not any(detection.overlaps(other) for other in kept):
            kept.append(detection)
    return kept


class Detector:
    def __init__(self, path: Path) -> None:
        self._network = Network(path)

    def __call__(self, image: Image.Image, threshold: float) -> list[Detection]:
        """The faces of an RGB image, in its own pixels, surest first."""
        height, width = (-(-side // _STRIDES[-1]) * _STRIDES[-1] for side in (image.height, image.width))
        planes = np.zeros((3, height, width), np.float32)
        for plane, band in zip(planes, "BGR", strict=True):
            plane[: image.height, : image.width] = np.asarray(image.getchannel(band))
        outputs = self._network(planes)
        return distinct(one for stride in _STRIDES for one in _decoded(outputs, stride, width // stride, threshold))


def _decoded(outputs: dict[str, Floats], stride: int, columns: int, threshold: float) -> list[Detection]:
    scores = np.sqrt(outputs[f"cls_{stride}"] * outputs[f"obj_{stride}"]).ravel()
    hits = np.flatnonzero(scores >= threshold)
    cells = np.stack([hits % columns, hits // columns], axis=1).astype(np.float32)
    offsets = outputs[f"bbox_{stride}"][hits]
    sizes = np.exp(offsets[:, 2:]) * stride
    boxes = np.hstack([(cells + offsets[:, :2]) * stride - sizes / 2, sizes, scores[hits, None]])
    landmarks = (outputs[f"kps_{stride}"][hits].reshape(-1, 5, 2) + cells[:, None]) * stride
    return [
        Detection(x, y, width, height, score, points)
        for (x, y, width, height, score), points in zip(boxes.tolist(), landmarks, strict=True)
    ]
