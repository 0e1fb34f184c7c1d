"""Exports for training: the journal as a demonstration, and the library as a labelled album.

A demonstration is made to be given away. It is built up from what may be shared, never by taking things out:
faces, people and runs are numbered afresh, and what could identify anyone is added only on request.
"""

import json
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from faceorg.arrays import Ints
from faceorg.errors import InputError
from faceorg.exchange.demonstrations import Demonstration, write_demonstration
from faceorg.files import Arrays, write_arrays
from faceorg.library.agent.agent import Agent
from faceorg.library.agent.examples import load_examples
from faceorg.library.agent.face_sets import load_face_set
from faceorg.library.agent.snapshot import Snapshot
from faceorg.library.browsing.browse import Browser
from faceorg.library.learning import runs
from faceorg.library.learning.effort import IDLE
from faceorg.library.store.database import AMONG, FILE_NAME, Catalogue, listed
from faceorg.library.store.thumbnails import Thumbnails

PRIVATE = ("names", "times", "paths", "pixels", "embeddings")
_NO_EMBEDDINGS = "none of its faces has an embedding to learn from. Faces that were drawn have none"


@dataclass(frozen=True, eq=False)
class _Excerpt:
    """The journal's arrays, and the library's ids for the numbers in them."""

    arrays: Arrays
    corrections: Ints
    faces: Ints
    people: Ints
    runs: Ints


def export(
    catalogue: Catalogue, agent: Agent, thumbnails: Thumbnails, path: Path, run: int | None, include: Iterable[str]
) -> int:
    wanted = [include] if isinstance(include, str) else list(include)
    if unknown := [part for part in wanted if part not in PRIVATE]:
        raise InputError(f"A demonstration cannot include {unknown[0]!r}. Choose from {', '.join(PRIVATE)}.")
    _spare_catalogue(catalogue, path)
    with catalogue.transaction(write=False):
        which = "This library" if run is None else f"The run “{runs.find(catalogue, run).name}”"
        excerpt = _excerpt(catalogue, run)
        if not len(excerpt.corrections):
            raise InputError(f"{which} has no corrections to export.")
        if (view := agent.view(catalogue)) is None:
            raise InputError(f"Cannot export a demonstration of {catalogue.folder}: {_NO_EMBEDDINGS}.")
        taught = load_examples(catalogue, view)
        arrays = excerpt.arrays | {"feature_names": np.array(view.policy.names)}
        arrays |= _private(catalogue, thumbnails, excerpt, wanted)
    rows = np.isin(taught.correction, excerpt.corrections)
    model, _, dimensions = view.network.rpartition("/")
    examples = taught.examples[rows], _numbers(taught.correction[rows], excerpt.corrections)
    write_demonstration(path, Demonstration(model, int(dimensions), view.policy.evidence_version, *examples), arrays)
    return len(excerpt.corrections)


def export_album(catalogue: Catalogue, path: Path) -> int:
    _spare_catalogue(catalogue, path)
    with catalogue.transaction(write=False):
        ids, album = load_face_set(catalogue)
        person = Snapshot.read(catalogue, ids).person
        here = np.isin(ids, catalogue.column("SELECT id FROM faces WHERE NOT absent"))
        drawn = Browser(catalogue).count()
    if not here.any() and drawn:
        raise InputError(f"Cannot export an album of {catalogue.folder}: {_NO_EMBEDDINGS}.")
    if not here.any():
        raise InputError(f"The library {catalogue.folder} has no faces to export.")
    album, person = album[here], person[here]
    columns = {name: getattr(album, name) for name in ("embedding", "box", "landmarks", "score", "photo")}
    known = {name: column for name, column in columns.items() if np.isfinite(column).all()}
    labels = _numbers(person, np.unique(person[person >= 0]))
    write_arrays(path, known | {"taken": album.taken, "person": labels, "model": album.model})
    return len(album)


def _spare_catalogue(catalogue: Catalogue, path: Path) -> None:
    if path.resolve().parent == catalogue.folder.resolve() and path.resolve().name.startswith(FILE_NAME):
        raise InputError(f"Cannot write {path}: it is the library itself.")


def _excerpt(catalogue: Catalogue, run: int | None) -> _Excerpt:
    sql = """SELECT id, coalesce(run, -1), cost, adds, removes, merges, kind, iif(seconds <= ?, seconds, -1), faces
             FROM corrections WHERE NOT undone AND (? IS NULL OR run = ?) ORDER BY id"""
    rows = catalogue.rows(sql, IDLE, *[None if run is None else int(run)] * 2)
    ids, in_run, *counts = _table([row[:6] for row in rows], 6).T
    acted = _table([(row[0], face) for row in rows for face in json.loads(row[8])], 2)
    sql = f"""SELECT correction, value, coalesce(old, -1), coalesce(new, -1) FROM changes, json_each(keys)
              WHERE field = 'person' AND old IS NOT new AND correction {AMONG} ORDER BY changes.rowid, key"""
    moves = _table(catalogue.rows(sql, listed(ids)), 4)
    faces = np.union1d(acted[:, 1], moves[:, 1])
    people, named_runs = np.setdiff1d(moves[:, 2:], [-1]), np.setdiff1d(in_run, [-1])
    arrays = {
        "journal.kind": np.array([row[6] for row in rows], str),
        "journal.seconds": np.array([row[7] for row in rows], np.float32),
        "journal.run": _numbers(in_run, named_runs),
        **{
            f"journal.{name}": column
            for name, column in zip(("cost", "adds", "removes", "merges"), counts, strict=True)
        },
        "acted": np.column_stack([_numbers(acted[:, 0], ids), _numbers(acted[:, 1], faces)]),
        "moves": np.column_stack(
            [_numbers(moves[:, 0], ids), _numbers(moves[:, 1], faces), _numbers(moves[:, 2:], people)]
        ),
    }
    return _Excerpt(arrays, ids, faces, people, named_runs)


def _private(catalogue: Catalogue, thumbnails: Thumbnails, excerpt: _Excerpt, wanted: Sequence[str]) -> Arrays:
    def column(table: str, name: str, ids: Ints, kind: Callable[[Any], Any]) -> Any:
        found = dict(catalogue.rows(f"SELECT id, {name} FROM {table} WHERE id {AMONG}", listed(ids)))
        return np.array([kind(found.get(one) or "") for one in ids.tolist()])

    arrays: Arrays = {}
    if "names" in wanted:
        arrays["person.name"] = column("people", "name", excerpt.people, str)
        arrays["run.name"] = column("runs", "name", excerpt.runs, str)
    if "times" in wanted:
        arrays["journal.made"] = column("corrections", "made", excerpt.corrections, float)
    if "paths" in wanted:
        paths = {int(face.id): face.path for face in Browser(catalogue).faces(excerpt.faces.tolist())}
        arrays["face.path"] = np.array([os.fspath(paths.get(face) or "") for face in excerpt.faces.tolist()], str)
    if "pixels" in wanted:
        crops = [thumbnails.face(face) or b"" for face in excerpt.faces.tolist()]
        arrays["face.jpeg"] = np.frombuffer(b"".join(crops), np.uint8)
        arrays["face.jpeg_end"] = np.cumsum([len(crop) for crop in crops], dtype=np.int64)
    if "embeddings" in wanted:
        ids, album = load_face_set(catalogue)
        arrays["face.embedding"] = np.zeros((len(excerpt.faces), album.embedding.shape[1]), np.float32)
        arrays["face.embedding"][np.isin(excerpt.faces, ids)] = album.embedding[np.isin(ids, excerpt.faces)]
    return arrays


def _table(rows: Sequence[Sequence[int]], width: int) -> Ints:
    return np.array(rows, np.int64).reshape(-1, width)


def _numbers(ids: Ints, ascending: Ints) -> Ints:
    """Each id's place in the list. -1 stays."""
    return np.where(ids < 0, -1, np.searchsorted(ascending, ids))
