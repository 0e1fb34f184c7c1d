"""Looking for damage in a catalogue file. It need not open as a library, and nothing is written to it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from faceorg.errors import FaceorgError
from faceorg.library.store import schema
from faceorg.library.store.paths import writable

APPLICATION_ID = 0x46616365  # "Face"
PATIENCE = 60.0  # seconds to wait for another writer
_BATCH = 4096  # embeddings in memory at once

_RULES = {
    "Faces in a person that refuses them": "faces JOIN refusals ON face = id AND refusals.person = faces.person",
    "Faces that are both dismissed and in a person": "faces WHERE dismissed AND person IS NOT NULL",
    "Faces that are confirmed as nobody": "faces WHERE hold > 0 AND person IS NULL",
    "Corrections that are in force after an undone one": """corrections
        WHERE NOT undone AND id > (SELECT min(id) FROM corrections WHERE undone)""",
    "Corrections that cannot be read": "corrections WHERE NOT json_valid(faces)",
    "Changes that cannot be undone": "changes WHERE NOT json_valid(keys)",
    "Examples that cannot be read": "examples WHERE NOT json_valid(guest) OR NOT json_valid(host)",
    "Settings that cannot be read": "settings WHERE NOT json_valid(value)",
}
"""Rows that must not exist."""


@contextmanager
def reading(file: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view. It neither folds a write-ahead log into the file, nor leaves a new one behind."""
    if Path(f"{file}-wal").exists():
        mode = "mode=ro"
    elif writable(file, file.parent):
        mode = "mode=rw"
    else:
        mode = "immutable=1"
    address = f"{file.absolute().as_uri()}?{mode}"
    with closing(sqlite3.connect(address, timeout=PATIENCE, uri=True, isolation_level=None)) as db:
        db.execute("BEGIN")
        yield db


def faults(file: Path) -> list[str]:
    """A sentence for each thing that is wrong. A file of an older format gets SQLite's own checks alone."""
    try:
        if not file.stat().st_size:
            return [f"{file.name} is empty."]
        with reading(file) as db:
            if _value(db, "PRAGMA application_id") != APPLICATION_ID:
                return [f"{file.name} is not a faceorg catalogue."]
            found = _value(db, "PRAGMA user_version")
            refuse_newer(file.parent, found)
            if (damage := list(_storage(db))) or found < len(schema.MIGRATIONS):
                return damage
            return [*_rules(db), *_embeddings(db)]
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        return [f"{file.name} cannot be read: {error}."]
    except OSError as error:
        return [f"{file.name} cannot be read: {error.strerror or error}."]


def refuse_newer(folder: Path, found: int) -> None:
    if found > len(schema.MIGRATIONS):
        raise FaceorgError(f"The library {folder} has format {found}, from a newer faceorg. Upgrade to open it.")


def policy_faults(file: Path) -> list[str]:
    """Of the policies that a sound catalogue has kept."""
    from faceorg.grouping.policies.files import read_policy

    with reading(file) as db:
        kept = db.execute("SELECT id FROM learnings WHERE kept").fetchall()
    found = []
    for (number,) in kept:
        try:
            read_policy(file.parent / "policies" / f"{number}.npz")
        except FaceorgError as error:
            found.append(str(error))
    return found


def _storage(db: sqlite3.Connection) -> Iterator[str]:
    if (verdicts := db.execute("PRAGMA integrity_check(5)").fetchall()) != [("ok",)]:
        yield from (f"SQLite finds damage: {' '.join(verdict.split())}." for (verdict,) in verdicts)
        return
    sql = 'SELECT "table", parent, count(*) FROM pragma_foreign_key_check GROUP BY 1, 2'
    for table, parent, count in db.execute(sql).fetchall():
        yield f"Rows of {table} that point to missing {parent}: {count:,}."


def _rules(db: sqlite3.Connection) -> Iterator[str]:
    for what, rows in _RULES.items():
        if count := _value(db, f"SELECT count(*) FROM {rows}"):
            yield f"{what}: {count:,}."


def _embeddings(db: sqlite3.Connection) -> Iterator[str]:
    size = _value(db, "SELECT length(vector) FROM embeddings GROUP BY 1 ORDER BY count(*) DESC")
    fits = f"typeof(vector) = 'blob' AND length(vector) = {size} AND {size} > 0 AND {size} % 4 = 0"
    if not size:
        return
    count = _value(db, f"SELECT count(*) FROM embeddings WHERE NOT ({fits})")
    rows = db.execute(f"SELECT vector FROM embeddings WHERE {fits}")
    while batch := rows.fetchmany(_BATCH):
        vectors = np.frombuffer(b"".join(vector for (vector,) in batch), "<f4").reshape(len(batch), -1)
        count += int((~np.isfinite(vectors).all(axis=1)).sum())
    if count:
        yield f"Embeddings of the wrong size, or that are not numbers: {count:,}."


def _value(db: sqlite3.Connection, sql: str) -> int:
    return int(next(iter(db.execute(sql).fetchall()), [0])[0])
