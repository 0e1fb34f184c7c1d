"""Load labelled faces from whatever the user points at. Pictures are embedded with the pack at hand."""

import io
import logging
import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import ImageOps

from faceorg.errors import InputError
from faceorg.exchange.datasets.labelled import Labelled, LabelledPictures, photo_layout, read_labelled
from faceorg.geometry import Box
from faceorg.grouping.face_set import FaceSet
from faceorg.photos.picture import Picture, Problem, attempt
from faceorg.progress import Progress, silent
from faceorg.vision.backends.sface import aligned
from faceorg.vision.detection import Detection, FoundFace
from faceorg.vision.finder import overview_of
from faceorg.vision.packs import packs

_log = logging.getLogger(__name__)
_CROP_SIDE = 128
# Where a tight crop usually has its eyes, nose and mouth corners, as shares of its width and height.
_USUAL_LANDMARKS = np.array([[0.31, 0.4], [0.69, 0.4], [0.5, 0.58], [0.34, 0.76], [0.66, 0.76]])


def load_labelled(paths: Sequence[Path], models: Path | None, progress: Progress = silent) -> list[Labelled]:
    """Read each path. Models are needed only for pictures, and a picture that cannot be read is logged and left out."""
    # Every path is checked before the slow work starts.
    sources: list[Labelled | LabelledPictures] = []
    for path in paths:
        sources += photo_layout(path) or read_labelled(path)
    total = sum(len(source.paths) for source in sources if isinstance(source, LabelledPictures))
    if not total:
        return [source for source in sources if isinstance(source, Labelled)]
    reader = _Reader(packs.networks(models, progress), total, progress)
    return [source if isinstance(source, Labelled) else reader.embedded(source) for source in sources]


class _Reader:
    def __init__(self, networks: packs.Networks, total: int, progress: Progress) -> None:
        self._finder, self._embed = networks.finder(), networks.face_embedder()
        self._name = networks.name
        self._done, self._total, self._progress = 0, total, progress

    def embedded(self, source: LabelledPictures) -> Labelled:
        found: dict[int, FoundFace] = {}
        pool = ThreadPoolExecutor(os.cpu_count(), "faceorg-embed")
        try:
            for row, face in enumerate(pool.map(lambda path: attempt(self._labelled_face, path), source.paths)):
                if isinstance(face, Problem):
                    _log.warning("Skipped %s: %s.", source.paths[row], face.reason)
                else:
                    found[row] = face
                self._done += 1
                self._progress("Reading labelled pictures", self._done, self._total)
        finally:
            pool.shutdown(cancel_futures=True)
        if not found:
            raise InputError(f"No picture of the album {source.name} can be read; the first is {source.paths[0]}.")
        rows, seen = list(found), [face.detection for face in found.values()]
        face_set = FaceSet.of(
            [face.embedding for face in found.values()],
            self._name,
            box=[one.box for one in seen],
            landmarks=[one.landmarks for one in seen],
            score=[one.score for one in seen],
            person=source.person[rows],
        )
        return Labelled(source.name, face_set, {name: column[rows] for name, column in source.arrays.items()})

    def _labelled_face(self, path: Path) -> FoundFace:
        picture = Picture.open(path)
        return self._main_face(picture) or self._with_margin(picture) or self._whole(picture)

    def _main_face(self, picture: Picture) -> FoundFace | None:
        """Return the face that is large and central. Data sets centre theirs, and a bigger one may stand beside it."""

        def prominence(face: FoundFace) -> float:
            x, y = face.detection.box.centre
            off_centre = math.hypot(x / picture.width - 0.5, y / picture.height - 0.5)
            return face.detection.box.width * math.exp(-4 * off_centre)

        return max(self._finder.faces(picture, overview_of(picture)), key=prominence, default=None)

    def _with_margin(self, picture: Picture) -> FoundFace | None:
        """Search again with a margin, since the detector can miss a face that fills the frame."""
        margin, padded = _CROP_SIDE // 2, io.BytesIO()
        ImageOps.expand(picture.whole(_CROP_SIDE), margin).save(padded, "PNG", compress_level=0)
        if (face := self._main_face(Picture(padded.getvalue()))) is None:
            return None
        scale = max(picture.width, picture.height) / _CROP_SIDE
        return FoundFace(face.detection.placed(scale, -margin * scale, -margin * scale), face.embedding)

    def _whole(self, picture: Picture) -> FoundFace:
        """Take the whole picture as the face. Dropping the faces that the detector misses would flatter every score."""
        landmarks = (_USUAL_LANDMARKS * (picture.width, picture.height)).astype(np.float32)
        detection = Detection(Box(0, 0, picture.width, picture.height), 0, landmarks)
        return FoundFace(detection, self._embed(aligned(picture, landmarks)))
