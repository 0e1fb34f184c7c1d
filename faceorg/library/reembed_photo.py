"""The slow half of a change of pack: new embeddings for the known faces of one photo. No SQL runs here."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from faceorg.library.thumbnails import Thumbnails
from faceorg.photos.picture import BadPhoto, Picture
from faceorg.vision.detect import Detection
from faceorg.vision.embed import aligned
from faceorg.vision.finder import overview_of
from faceorg.vision.packs import Networks
from faceorg.vision.runtime import Floats

_FACE_MARGIN = 1.45  # a thumbnail's side, in faces, as the scan cuts it


@dataclass(frozen=True)
class KnownFace:
    id: int
    landmarks: bytes | None  # none for a box that no detector has matched
    box: tuple[float, float, float, float]


@dataclass(frozen=True)
class Task:
    size: tuple[int, int]
    files: Sequence[tuple[bytes, int, int]]  # path, size and time of each, as last scanned
    faces: Sequence[KnownFace]


@dataclass(frozen=True, eq=False)
class Embedded:
    face: int
    vector: Floats | None
    landmarks: bytes | None


class Reembedder:
    """Safe to share between threads."""

    def __init__(self, networks: Networks, thumbnails: Thumbnails) -> None:
        self._finder, self._describe, self._thumbnails = networks.finder(), networks.describer(), thumbnails

    def __call__(self, task: Task) -> list[Embedded]:
        for data in _unchanged(task.files):
            try:
                picture = Picture(data)
                if (picture.width, picture.height) == task.size:
                    return self._from_photo(picture, task.faces)
            except (BadPhoto, MemoryError):
                continue
        return [Embedded(face.id, self._from_thumbnail(face, *task.size), face.landmarks) for face in task.faces]

    def _from_photo(self, picture: Picture, faces: Sequence[KnownFace]) -> list[Embedded]:
        marked = [(face, _points(face)) for face in faces]
        unmarked = any(points is None for _, points in marked)
        seen = self._finder.faces(picture, overview_of(picture)) if unmarked else []
        results = []
        for face, points in marked:
            box = Detection(*face.box, 1, np.empty((5, 2), np.float32))
            if points is not None:
                results.append(Embedded(face.id, self._embed(picture, points), face.landmarks))
            elif match := next((one for one in seen if one.detection.overlaps(box)), None):
                landmarks = face.landmarks or match.detection.landmarks.astype("<f4").tobytes()
                results.append(Embedded(face.id, match.embedding, landmarks))
            else:
                results.append(Embedded(face.id, None, face.landmarks))
        return results

    def _from_thumbnail(self, face: KnownFace, width: int, height: int) -> Floats | None:
        """A thumbnail holds about as many pixels of the face as the networks take."""
        points, jpeg = _points(face), self._thumbnails.face(face.id)
        if points is None or jpeg is None:
            return None
        box = np.array(face.box)
        span = min(_FACE_MARGIN * box[2:].max(), width, height)
        corner = np.clip(box[:2] + box[2:] / 2 - span / 2, 0, (width - span, height - span))
        try:
            picture = Picture(jpeg)
            return self._embed(picture, ((points - corner) * picture.width / span).astype(np.float32))
        except BadPhoto:
            return None

    def _embed(self, picture: Picture, points: Floats) -> Floats | None:
        vector = self._describe(aligned(picture, points))
        return vector if np.isfinite(vector).all() and vector.any() else None


def _points(face: KnownFace) -> Floats | None:
    points = np.frombuffer(face.landmarks or b"", "<f4")
    return points.reshape(5, 2) if points.size and np.isfinite(points).all() else None


def _unchanged(files: Sequence[tuple[bytes, int, int]]) -> Iterator[bytes]:
    """The bytes of each file that is still as it was scanned. In any other, the faces may be elsewhere."""
    for name, size, modified in files:
        path = Path(os.fsdecode(name))
        try:
            now = path.stat()
            if (now.st_size, now.st_mtime_ns) == (size, modified):
                yield path.read_bytes()
        except OSError:
            continue
