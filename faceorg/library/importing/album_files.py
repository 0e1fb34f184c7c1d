"""Import the faces of an album file, which have embeddings and no pixels."""

import hashlib
from pathlib import Path

import numpy as np

from faceorg.errors import InputError
from faceorg.exchange.datasets.face_sets import read_face_set
from faceorg.grouping.face_set import FaceSet
from faceorg.library.records import Change, FaceId, PhotoId
from faceorg.library.store.store import Store

CONTENT_PREFIX = "album:"
"""This starts the content key of each photo that comes from an album file."""


def import_album(store: Store, path: Path) -> list[FaceId]:
    """Return the ids of the file's faces, in row order. A file that is here already is not added twice."""
    face_set = read_face_set(path)
    digest = hashlib.sha256(face_set.embedding.tobytes() + face_set.photo.tobytes()).hexdigest()
    prefix = f"{CONTENT_PREFIX}{digest}:"
    with store.transaction():
        if known := store.faces.in_photos(store.photos.with_content_prefix(prefix)):
            return known
        _claim_network(store, face_set, path)
        keys = np.where(face_set.photo < 0, -1 - np.arange(len(face_set)), face_set.photo)
        _, first, photo_of = np.unique(keys, return_index=True, return_inverse=True)
        # SQLite stores NaN as NULL.
        photos = [
            PhotoId(store.photos.insert(content=f"{prefix}{at}", taken=float(face_set.taken[at]))) for at in first
        ]
        rows = zip(photo_of, face_set.box.tolist(), face_set.score.tolist(), strict=True)
        faces = [store.faces.add(photos[photo], box, score=score) for photo, box, score in rows]
        store.embeddings.put(faces, face_set.embedding, face_set.landmarks)
        store.announce(Change(frozenset(faces), photos=frozenset(photos)))
        return faces


def _claim_network(store: Store, face_set: FaceSet, source: Path) -> None:
    here = store.setting("model", ""), store.embeddings.dimensions()
    there = face_set.model, face_set.embedding.shape[1]
    if here[1] is not None and here != there:
        theirs, ours = (f"{name or 'an unnamed network'} ({size} dimensions)" for name, size in (there, here))
        raise InputError(f"Cannot import {source}: its embeddings are from {theirs}, and the library's from {ours}.")
    store.set_setting("model", face_set.model)
