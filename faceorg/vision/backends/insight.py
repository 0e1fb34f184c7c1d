"""The backend for InsightFace's layout: SCRFD (Guo et al., 2021) and an ArcFace-style embedder, run by insightface."""

import os
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from faceorg.errors import FaceorgError, InputError
from faceorg.geometry import Box
from faceorg.photos.picture import Picture
from faceorg.vision.backends.runtime import session
from faceorg.vision.backends.sface import aligned
from faceorg.vision.detection import (
    CLOSE_UP_SIDE,
    CROWD_SIDE,
    USUAL_SIDE,
    Detected,
    Detection,
    Floats,
    FoundFace,
    Scores,
    distinct,
    may_hide_small_faces,
    stretch,
    tile_starts,
)

_LEAD = 0.2
_ACCEPT = 0.5  # insightface's own threshold
_SMALL = 16  # the width, in the usual copy, of a face that may have neighbours too small to see


class InsightEmbedder:
    def __init__(self, path: Path) -> None:
        from faceorg.vision.backends.graphs import scales_its_input  # onnx is slow to import

        self._model = _model_zoo().ArcFaceONNX(str(path), session(path))
        self._model.input_mean, self._model.input_std = (0.0, 1.0) if scales_its_input(path) else (127.5, 127.5)
        _try_out(path, self)

    def __call__(self, face: Image.Image) -> Floats:
        """Return the embedding of an aligned face, not normalised."""
        return np.asarray(self._model.get_feat(_bgr(face)), np.float32).ravel()


class InsightFinder:
    """A `FaceFinder` that searches copies of several sizes with SCRFD. It is safe to share between threads."""

    scores = Scores(fair=0.55, clear=0.62, sure=0.82)

    def __init__(self, detector: Path, embedder: Path) -> None:
        self._model = _model_zoo().SCRFD(str(detector), session(detector), static_shape_sessions=False)
        self._embed = InsightEmbedder(embedder)
        _try_out(detector, lambda blank: self._search(blank, blank.width))

    def faces(self, picture: Picture, overview: Image.Image) -> list[FoundFace]:
        """Detect and embed the photo's faces, from left to right."""
        return self.embedded(picture, self.detect(picture, overview).faces)

    def detect(self, picture: Picture, overview: Image.Image) -> Detected:
        full, longer = max(picture.width, picture.height), stretch(picture.width, picture.height)
        usual = round(USUAL_SIDE * longer)
        copy = picture.whole(min(usual, full))  # not the overview: no closer look follows, and grain shifts landmarks
        leads = self._search(copy, full)
        found = _accepted(leads)
        if max(copy.size) > CLOSE_UP_SIDE:
            coarse = self._search(copy.reduce(max(2, min(4, max(copy.size) // CLOSE_UP_SIDE))), full)
            found, leads = _joined(found, _accepted(coarse)), leads + coarse
        small = any(face.box.width * usual / full < _SMALL for face in found)
        if full > usual and (small or may_hide_small_faces(picture, found)):
            fine = self._search(picture.whole(min(round(CROWD_SIDE * longer), full)), full)
            found, leads = distinct(found + _accepted(fine)), leads + fine
        return Detected(found, leads)

    def embedded(self, picture: Picture, faces: list[Detection]) -> list[FoundFace]:
        in_order = sorted(faces, key=lambda face: face.box.x)
        return [FoundFace(face, self._embed(aligned(picture, face.landmarks))) for face in in_order]

    def glance(self, image: Image.Image) -> list[Detection]:
        return self._search(image, max(image.size))

    def _search(self, copy: Image.Image, full: int) -> list[Detection]:
        width, height = self._model.static_input_size or (-(-side // 32) * 32 for side in copy.size)
        return distinct(
            face.placed(1, left, top).placed(full / max(copy.size))
            for left, top in product(tile_starts(copy.width, width), tile_starts(copy.height, height))
            for face in self._detect(copy.crop((left, top, left + width, top + height)))
        )

    def _detect(self, tile: Image.Image) -> Iterator[Detection]:
        boxes, landmarks = self._model.detect(_bgr(tile), tile.size, det_thresh=_LEAD)
        for (left, top, right, bottom, score), points in zip(boxes.tolist(), landmarks, strict=True):
            yield Detection(Box.from_edges(left, top, right, bottom), score, points)


def _try_out(path: Path, run: Callable[[Image.Image], object]) -> None:
    """Run a network once on a blank image, so that a broken model is not blamed on every photo in turn."""
    try:
        run(Image.new("RGB", (112, 112)))
    except Exception as error:  # onnxruntime's, OpenCV's and numpy's share no other base
        raise InputError(f"Cannot run the model {path}: {error}") from error


def _accepted(leads: list[Detection]) -> list[Detection]:
    return [one for one in leads if one.score >= _ACCEPT]


def _joined(sharp: list[Detection], coarse: list[Detection]) -> list[Detection]:
    """Join the detections of two copies. The sharper copy's wins, unless it covers only a part of the face."""
    return distinct(
        sharp + [one for one in coarse if not any(one.overlaps(s) and 2 * s.box.width > one.box.width for s in sharp)]
    )


def _bgr(image: Image.Image) -> np.ndarray[Any, Any]:
    return np.ascontiguousarray(np.asarray(image)[:, :, ::-1])


def _model_zoo() -> Any:
    """Import insightface, then restore the variables by which OpenCV points Qt at plugins that PySide6 cannot load."""
    before = {name: os.environ.get(name) for name in ("QT_QPA_PLATFORM_PLUGIN_PATH", "QT_QPA_FONTDIR")}
    try:
        from insightface.model_zoo import model_zoo
    except ImportError as error:
        raise FaceorgError(f"This pack needs insightface, which cannot be loaded: {error}.") from error
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
    return model_zoo
