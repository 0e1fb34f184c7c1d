"""Between the catalogue's rows and an `FaceSet` of arrays."""

import hashlib
from pathlib import Path

import numpy as np

from faceorg.arrays import Ints
from faceorg.errors import InputError
from faceorg.grouping.face_set import FaceSet
from faceorg.library.records import FaceId
from faceorg.library.store.database import Catalogue

_NO_LANDMARKS = np.full(10, np.nan, "<f4").tobytes()
_CHUNK = 5000


def store_face_set(catalogue: Catalogue, album: FaceSet, source: Path) -> list[FaceId]:
    """Give the ids of its rows. An album that is here already is not added twice."""
    digest = hashlib.sha256(album.embedding.tobytes() + album.photo.tobytes()).hexdigest()
    with catalogue.transaction():
        sql = "SELECT faces.id FROM faces JOIN photos ON photos.id = photo WHERE content GLOB ? ORDER BY faces.id"
        if known := catalogue.column(sql, f"album:{digest}:*"):
            return known
        _require_same_network(catalogue, album, source)
        keys = np.where(album.photo < 0, -1 - np.arange(len(album)), album.photo)
        _, first, photo_of = np.unique(keys, return_index=True, return_inverse=True)
        sql = "INSERT INTO photos (content, taken) VALUES (?, ?)"  # SQLite stores NaN as NULL
        photos = [catalogue.run(sql, f"album:{digest}:{row}", float(album.taken[row])) for row in first]
        sql = "INSERT INTO faces (photo, x, y, width, height, score) VALUES (?, ?, ?, ?, ?, ?)"
        rows = zip(photo_of, album.box.tolist(), album.score.tolist(), strict=True)
        faces = [FaceId(catalogue.run(sql, photos[photo], *box, score)) for photo, box, score in rows]
        vectors, landmarks = (map(np.ndarray.tobytes, a.astype("<f4")) for a in (album.embedding, album.landmarks))
        sql = "INSERT INTO embeddings (face, vector, landmarks) VALUES (?, ?, ?)"
        catalogue.run_many(sql, zip(faces, vectors, landmarks, strict=True))
        return faces


def load_face_set(catalogue: Catalogue) -> tuple[Ints, FaceSet]:
    """The ids, ascending, and the arrays of every face that has an embedding."""
    with catalogue.transaction(write=False):
        count, size = catalogue.value("SELECT count(*) FROM embeddings"), _dimensions(catalogue) or 1
        vectors, landmarks = np.empty((count, size), np.float32), np.empty((count, 5, 2), np.float32)
        numbers = np.zeros((count, 8))
        sql = """SELECT vector, landmarks, face, photo, x, y, faces.width, faces.height, score, taken
                 FROM embeddings JOIN faces ON faces.id = face JOIN photos ON photos.id = photo
                 WHERE face > ? ORDER BY face LIMIT ?"""
        for start in range(0, count, _CHUNK):  # in chunks, so that Python's copy of the rows stays small
            rows = catalogue.rows(sql, int(numbers[start - 1, 0]) if start else 0, _CHUNK)
            part = slice(start, start + len(rows))
            vectors[part] = np.frombuffer(b"".join(row[0] for row in rows), "<f4").reshape(-1, size)
            landmarks[part] = np.frombuffer(b"".join(row[1] or _NO_LANDMARKS for row in rows), "<f4").reshape(-1, 5, 2)
            numbers[part] = np.array([row[2:] for row in rows], float)
        model = catalogue.setting("model", "")
    ids, photo = numbers[:, :2].astype(np.int64).T
    box, score = numbers[:, 2:6].astype(np.float32), numbers[:, 6].astype(np.float32)
    return ids, FaceSet(vectors, box, landmarks, score, photo, numbers[:, 7], np.full(count, -1), model)


def _dimensions(catalogue: Catalogue) -> int | None:
    size: int | None = catalogue.value("SELECT length(vector) / 4 FROM embeddings LIMIT 1")
    return size


def _require_same_network(catalogue: Catalogue, album: FaceSet, source: Path) -> None:
    here, there = (catalogue.setting("model", ""), _dimensions(catalogue)), (album.model, album.embedding.shape[1])
    if here[1] is not None and here != there:
        theirs, ours = (f"{name or 'an unnamed network'} ({size} dimensions)" for name, size in (there, here))
        raise InputError(f"Cannot import {source}: its embeddings are from {theirs}, and the library's from {ours}.")
    catalogue.set_setting("model", album.model)
