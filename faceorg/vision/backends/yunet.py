"""YuNet (Wu, Peng and Yu, 2023) at one scale. It finds faces about 10 to 300 pixels wide."""

from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from PIL import Image

from faceorg.geometry import Box
from faceorg.vision import detection
from faceorg.vision.backends.runtime import Floats, Network
from faceorg.vision.detection import distinct

_STRIDES = (8, 16, 32)


Detection: TypeAlias = Any  # TRANSITION


class _Old(detection.Detection):  # TRANSITION
    def __init__(self, x: float, y: float, width: float, height: float, score: float, landmarks: Floats) -> None:
        super().__init__(Box(x, y, width, height), score, landmarks)


globals()["Detection"] = _Old  # TRANSITION


class Detector:
    def __init__(self, path: Path) -> None:
        self._network = Network(path)

    def __call__(self, image: Image.Image, threshold: float) -> list[detection.Detection]:
        """The faces of an RGB image, in its own pixels, surest first."""
        height, width = (-(-side // _STRIDES[-1]) * _STRIDES[-1] for side in (image.height, image.width))
        planes = np.zeros((3, height, width), np.float32)
        for plane, band in zip(planes, "BGR", strict=True):
            plane[: image.height, : image.width] = np.asarray(image.getchannel(band))
        outputs = self._network(planes)
        return distinct(one for stride in _STRIDES for one in _decoded(outputs, stride, width // stride, threshold))


def _decoded(outputs: dict[str, Floats], stride: int, columns: int, threshold: float) -> list[detection.Detection]:
    scores = np.sqrt(outputs[f"cls_{stride}"] * outputs[f"obj_{stride}"]).ravel()
    hits = np.flatnonzero(scores >= threshold)
    cells = np.stack([hits % columns, hits // columns], axis=1).astype(np.float32)
    offsets = outputs[f"bbox_{stride}"][hits]
    sizes = np.exp(offsets[:, 2:]) * stride
    boxes = np.hstack([(cells + offsets[:, :2]) * stride - sizes / 2, sizes, scores[hits, None]])
    landmarks = (outputs[f"kps_{stride}"][hits].reshape(-1, 5, 2) + cells[:, None]) * stride
    return [
        detection.Detection(Box(x, y, width, height), score, points)
        for (x, y, width, height, score), points in zip(boxes.tolist(), landmarks, strict=True)
    ]
