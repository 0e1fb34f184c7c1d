"""Change a library's model pack.

- No face is added, moved or deleted, so names, corrections and their journal stay true.
- New embeddings gather in `next_embeddings`, a batch a transaction, while the library works on with the old ones.
- The transaction that finds no face left to do makes the switch, so a face added meanwhile is never missed.
"""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from faceorg.errors import FaceorgError
from faceorg.library.records import PackChange
from faceorg.library.scanning.reembed_photo import Embedded, KnownFace, Reembedder, Task
from faceorg.library.store.database import AMONG, Catalogue, listed
from faceorg.library.store.thumbnails import Thumbnails
from faceorg.progress import Progress
from faceorg.vision.packs import packs

_STAGE = "Describing the faces again"
_BATCH = 32  # photos
_TO_DO = "faces LEFT JOIN embeddings ON face = id WHERE id NOT IN (SELECT face FROM next_embeddings)"
# A face whose landmarks changed while it was being done, as when its photo is rotated, is left to be done again.
_KEEP = """INSERT OR REPLACE INTO next_embeddings
           SELECT id, ?, ? FROM faces LEFT JOIN embeddings ON face = id WHERE id = ? AND landmarks IS ?"""


def change_pack(
    catalogue: Catalogue,
    thumbnails: Thumbnails,
    choice: packs.Choice,
    models: Path | None,
    accept_terms: bool,
    progress: Progress,
) -> PackChange:
    catalogue.require_writable()
    _require_pixels(catalogue)
    networks = packs.obtain(choice, models, accept_terms, progress)
    reembedder = Reembedder(networks, thumbnails)
    if not _begin(catalogue, networks.name):
        return PackChange(networks.name, 0, 0)
    while (change := _switch(catalogue, networks.name)) is None:
        _work(catalogue, networks.name, reembedder, progress)
    return change


def _require_pixels(catalogue: Catalogue) -> None:
    if catalogue.value("SELECT 1 FROM photos WHERE content GLOB 'album:*' LIMIT 1"):
        raise FaceorgError(
            f"The library {catalogue.folder} has faces from an album file. They have no pixels, so they cannot be "
            "embedded by another pack."
        )


def _begin(catalogue: Catalogue, name: str) -> bool:
    """Whether there is anything to change. Asking for the present pack gives up an unfinished change."""
    with catalogue.transaction():
        resumed = catalogue.setting("next_model") == name
        catalogue.run("DELETE FROM next_embeddings WHERE vector IS NULL OR NOT ?", resumed)
        changes: bool = catalogue.setting("model") != name
        catalogue.set_setting("next_model", name if changes else None)
        return changes


def _work(catalogue: Catalogue, name: str, reembedder: Reembedder, progress: Progress) -> None:
    with catalogue.transaction(write=False):
        total = catalogue.value("SELECT count(*) FROM faces")
        done = total - catalogue.value(f"SELECT count(*) FROM {_TO_DO}")
        photos = catalogue.column(f"SELECT DISTINCT photo FROM {_TO_DO} ORDER BY photo")
    progress(_STAGE, done, total)
    pool = ThreadPoolExecutor(os.cpu_count(), "faceorg-reembed")
    try:
        for start in range(0, len(photos), _BATCH):
            results: list[Embedded] = []
            try:
                for faces in pool.map(reembedder, _tasks(catalogue, photos[start : start + _BATCH])):
                    results += faces
                    done += len(faces)
                    progress(_STAGE, min(done, total), total)
            finally:
                _store(catalogue, name, results)
    finally:
        pool.shutdown(cancel_futures=True)


def _tasks(catalogue: Catalogue, photos: Sequence[int]) -> list[Task]:
    tasks = []
    with catalogue.transaction(write=False):
        for photo, width, height in catalogue.rows(
            f"SELECT id, width, height FROM photos WHERE id {AMONG}", listed(photos)
        ):
            files = catalogue.rows("SELECT path, size, modified FROM files WHERE photo = ?", photo)
            sql = f"SELECT id, landmarks, drawn, x, y, width, height FROM {_TO_DO} AND photo = ?"
            faces = [KnownFace(row[0], row[1], row[2], row[3:]) for row in catalogue.rows(sql, photo)]
            tasks.append(Task((width, height), files, faces))
    return tasks


def _store(catalogue: Catalogue, name: str, results: Sequence[Embedded]) -> None:
    rows = [
        (None if vector is None else vector.astype("<f4").tobytes(), landmarks, face.id, face.landmarks)
        for face, vector, landmarks in results
    ]
    with catalogue.transaction():
        _require_still_wanted(catalogue, name)
        catalogue.run_many(_KEEP, rows)


def _switch(catalogue: Catalogue, name: str) -> PackChange | None:
    """None while there are faces to do."""
    with catalogue.transaction():
        _require_still_wanted(catalogue, name)
        _require_pixels(catalogue)
        if catalogue.value(f"SELECT 1 FROM {_TO_DO} LIMIT 1"):
            return None
        [(faces, tried)] = catalogue.rows("SELECT count(vector), count(*) FROM next_embeddings")
        if not faces and catalogue.value("SELECT 1 FROM embeddings LIMIT 1"):
            raise FaceorgError(f"No face could be embedded by {name}, so the pack is unchanged. Are the photos there?")
        catalogue.run("DELETE FROM embeddings")
        columns = "face, vector, landmarks"
        catalogue.run(f"INSERT INTO embeddings ({columns}) SELECT {columns} FROM next_embeddings WHERE vector NOT NULL")
        catalogue.run("DELETE FROM next_embeddings")
        catalogue.set_setting("model", name)
        catalogue.set_setting("next_model", None)
        return PackChange(name, faces, tried - faces)


def _require_still_wanted(catalogue: Catalogue, name: str) -> None:
    if catalogue.setting("next_model") != name:
        raise FaceorgError(f"Another change of pack in the library {catalogue.folder} took over from this one.")
