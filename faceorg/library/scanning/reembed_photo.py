"""The slow half of a change of pack: new embeddings for the known faces of one photo. No SQL runs here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from faceorg.library.scanning.reading import portrait_square
from faceorg.library.store.paths import as_scanned
from faceorg.library.store.thumbnails import Thumbnails
from faceorg.photos.picture import BadPhoto, Picture
from faceorg.vision.backends.runtime import Floats
from faceorg.vision.backends.sface import aligned
from faceorg.vision.backends.yunet import Detection
from faceorg.vision.finder import FoundFace, overview_of
from faceorg.vision.packs.packs import Networks

_NEAR = 0.3  # between the centres of two boxes of one face, in faces


@dataclass(frozen=True)
class KnownFace:
    id: int
    landmarks: bytes | None  # none for a box that no detector has matched
    drawn: bool
    box: tuple[float, float, float, float]


@dataclass(frozen=True)
class Task:
    size: tuple[int, int]
    files: Sequence[tuple[bytes, int, int]]  # path, size and time of each, as last scanned
    faces: Sequence[KnownFace]


class Embedded(NamedTuple):
    face: KnownFace
    vector: Floats | None
    landmarks: bytes | None


class Reembedder:
    """Safe to share between threads."""

    def __init__(self, networks: Networks, thumbnails: Thumbnails) -> None:
        self._finder, self._describe, self._thumbnails = networks.finder(), networks.describer(), thumbnails

    def __call__(self, task: Task) -> list[Embedded]:
        # In a file that has changed, the faces may be elsewhere.
        for path in (file[0] for file in task.files if as_scanned(*file)):
            try:
                picture = Picture.open(path)
                if (picture.width, picture.height) == task.size:
                    return self._from_photo(picture, task.faces)
            except (BadPhoto, OSError, MemoryError):
                continue
        return [Embedded(face, self._from_thumbnail(face, *task.size), face.landmarks) for face in task.faces]

    def _from_photo(self, picture: Picture, faces: Sequence[KnownFace]) -> list[Embedded]:
        """Detectors disagree on a profile's landmarks, so take those that later scans will use, where there are any."""
        seen = self._finder.faces(picture, overview_of(picture))
        results = []
        for face in faces:
            if match := _in_box(seen, face.box):
                seen.remove(match)
                results.append(Embedded(face, match.embedding, match.detection.landmarks.astype("<f4").tobytes()))
            else:
                points = _points(face)
                results.append(Embedded(face, None if points is None else self._embed(picture, points), face.landmarks))
        return results

    def _from_thumbnail(self, face: KnownFace, width: int, height: int) -> Floats | None:
        """A thumbnail holds about as many pixels of the face as the networks take."""
        points, jpeg = _points(face), self._thumbnails.face(face.id)
        if jpeg is None:
            return None
        box = np.array(face.box)
        left, top, span = portrait_square(face.box, width, height)
        corner = np.array([left, top])
        try:
            picture = Picture(jpeg)
            scale = picture.width / span
            if points is not None and not face.drawn:
                return self._embed(picture, ((points - corner) * scale).astype(np.float32))
            # It may have been cut round the drawn box or round a detection, so the landmarks cannot be placed in it.
            seen = self._finder.faces(picture, overview_of(picture))
            match = _in_box(seen, ((box - (*corner, 0, 0)) * scale).tolist())
            return match.embedding if match else None
        except BadPhoto:
            return None

    def _embed(self, picture: Picture, points: Floats) -> Floats | None:
        vector = self._describe(aligned(picture, points))
        return vector if np.isfinite(vector).all() and vector.any() else None


def _in_box(seen: Sequence[FoundFace], box: Sequence[float]) -> FoundFace | None:
    x, y, width, height = box
    wanted = Detection(x, y, width, height, 1, np.zeros((5, 2), np.float32))
    inside = {one: math.dist(one.detection.centre, wanted.centre) for one in seen if one.detection.overlaps(wanted)}
    nearest = min(inside, key=inside.__getitem__, default=None)
    return nearest if nearest and inside[nearest] < _NEAR * max(width, height) else None


def _points(face: KnownFace) -> Floats | None:
    points = np.frombuffer(face.landmarks or b"", "<f4")
    return points.reshape(5, 2) if points.size and np.isfinite(points).all() else None
