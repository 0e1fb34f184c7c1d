"""The default backend: YuNet (Wu, Peng and Yu, 2023) detects the faces, and SFace embeds them.

YuNet sees faces about 10 to 300 pixels wide, so copies of several sizes propose faces. Each proposal is then detected
again in a piece cut round it, which drops most false ones and gives the landmarks that a good embedding needs.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from faceorg.geometry import Box
from faceorg.photos.picture import Picture
from faceorg.vision.backends.runtime import Network
from faceorg.vision.backends.sface import Embedder, aligned
from faceorg.vision.detection import CLOSE_UP_SIDE, CROWD_SIDE, USUAL_SIDE, Detection, Floats, FoundFace, distinct

_STRIDES = (8, 16, 32)
_PROPOSE = 0.4
_ACCEPT = 0.7
_TINY = 12  # the width, in the usual copy, of a face that may have neighbours too small to see
_SMALL = 24
_MANY = 5  # this many small faces make a crowd
_CLOSE_SIDE = 160  # of the piece in which a proposal is checked
_CLOSE_MARGIN = 2.0  # that piece's side, in faces


class Detector:
    def __init__(self, path: Path) -> None:
        self._network = Network(path)

    def __call__(self, image: Image.Image, threshold: float) -> list[Detection]:
        """Return the faces of an RGB image, in its own pixels, from the highest score down."""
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
        Detection(Box(x, y, width, height), score, points)
        for (x, y, width, height, score), points in zip(boxes.tolist(), landmarks, strict=True)
    ]


class YuNetFinder:
    """A `FaceFinder` that uses YuNet and SFace. It is safe to share between threads."""

    def __init__(self, detector: Path, embedder: Path) -> None:
        self._detect = Detector(detector)
        self._embed = Embedder(embedder)

    def faces(self, picture: Picture, overview: Image.Image) -> list[FoundFace]:
        """Detect and embed the photo's faces, from left to right."""
        proposals = self._proposals(picture, overview)
        if max(overview.size) > CLOSE_UP_SIDE:
            proposals += self._proposals(picture, overview.reduce(max(2, max(overview.size) // CLOSE_UP_SIDE)))
        found = self._confirmed(picture, proposals)
        full = max(picture.width, picture.height)
        if full > USUAL_SIDE and _is_crowd([face.box.width * USUAL_SIDE / full for face in found]):
            more = self._proposals(picture, picture.whole(min(CROWD_SIDE, 2 * full)))
            # In a crowd, a face that is half hidden may be clear only among its neighbours.
            for one in distinct(one for one in more if not any(map(one.overlaps, found))):
                if face := self._from_close(picture, one) or (one if one.score >= _ACCEPT else None):
                    found.append(face)
        found = sorted(distinct(found), key=lambda face: face.box.x)
        return [FoundFace(face, self._embed(aligned(picture, face.landmarks))) for face in found]

    def _proposals(self, picture: Picture, copy: Image.Image) -> list[Detection]:
        scale = max(picture.width, picture.height) / max(copy.size)
        return [one.placed(scale) for one in self._detect(copy, _PROPOSE)]

    def _confirmed(self, picture: Picture, proposals: list[Detection]) -> list[Detection]:
        return [face for proposal in distinct(proposals) if (face := self._from_close(picture, proposal))]

    def _from_close(self, picture: Picture, proposal: Detection) -> Detection | None:
        """Detect a proposed face again in a piece cut round it. Return None if it is not found there."""
        span = _CLOSE_MARGIN * max(proposal.box.width, proposal.box.height, 16)
        side = min(_CLOSE_SIDE, round(span))
        left, top = (middle - span / 2 for middle in proposal.box.centre)
        piece = picture.piece((left, top, left + span, top + span), (side, side))
        seen = (one.placed(span / side, left, top) for one in self._detect(piece, _ACCEPT))
        return next((one for one in seen if one.overlaps(proposal)), None)


def _is_crowd(widths: list[float]) -> bool:
    return any(width < _TINY for width in widths) or sum(width < _SMALL for width in widths) >= _MANY
