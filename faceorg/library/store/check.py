"""Look for damage in a library's database. It need not open as a library, and nothing is written to it."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from faceorg.errors import FaceorgError, cause
from faceorg.library.store import schema
from faceorg.library.store.connection import reading

_BATCH = 4096  # embeddings in memory at once

_RULES = {
    "Faces in a person that refuses them": "faces JOIN refusals ON face = id AND refusals.person = faces.person",
    "Faces that are both dismissed and in a person": "faces WHERE dismissed AND person IS NOT NULL",
    "Faces that are confirmed as nobody": "faces WHERE {certainty} > 0 AND person IS NULL",
    "Corrections that are in force after an undone one": """corrections
        WHERE NOT undone AND id > (SELECT min(id) FROM corrections WHERE undone)""",
    "Corrections that cannot be read": "corrections WHERE NOT json_valid(faces)",
    "Changes that cannot be undone": "changes WHERE NOT json_valid(keys)",
    "Examples that cannot be read": "examples WHERE NOT json_valid({smaller}) OR NOT json_valid({larger})",
    "Settings that cannot be read": "settings WHERE NOT json_valid(value)",
}
"""Rows that must not exist. A name in braces is a column that format 1 calls something else."""

_FORMAT_1_COLUMNS = {"certainty": "hold", "smaller": "guest", "larger": "host"}


def faults(file: Path, *, storage_only: bool = False) -> list[str]:
    """Return a sentence for each thing that is wrong. With `storage_only`, run only SQLite's own checks."""
    try:
        if not file.stat().st_size:
            return [f"{file.name} is empty."]
        with reading(file) as db:
            if _value(db, "PRAGMA application_id") != schema.APPLICATION_ID:
                return [f"{file.name} is not a faceorg library."]
            found = schema.format_of(db, file)
            if (damage := list(_storage(db))) or storage_only:
                return damage
            return [*_rules(db, found), *_embeddings(db)]
    except (sqlite3.DatabaseError, UnicodeDecodeError, OSError) as error:
        return [f"{file.name} cannot be read: {cause(error)}."]


def policy_faults(file: Path) -> list[str]:
    """Return a sentence for each learned policy whose file is lost or damaged. The database must be sound."""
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


def _rules(db: sqlite3.Connection, file_format: int) -> Iterator[str]:
    columns = _FORMAT_1_COLUMNS if file_format == 1 else {name: name for name in _FORMAT_1_COLUMNS}
    for what, rows in _RULES.items():
        if count := _value(db, f"SELECT count(*) FROM {rows.format_map(columns)}"):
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
