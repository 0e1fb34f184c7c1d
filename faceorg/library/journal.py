"""The one path for change.

- A correction is a `Step`: one transaction, which also writes its journal row.
- Each write notes the value that it replaced, so undo and redo are the same code, run in opposite directions.
- A new correction drops those that were undone.
- A person that a step touches is pinned for good. The agent never merges a pinned person away,
  so the ids in the journal keep their meaning across regroups.
"""

import json
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from typing import Any, NamedTuple

from faceorg.library.catalogue import AMONG, Catalogue, listed
from faceorg.library.records import Change, Correction, FaceId, Hold, PersonId

_COLUMNS = {"person": "faces", "hold": "faces", "fresh": "faces", "name": "people"}
"""The columns that steps write, with their tables. The field "refusal" adds or deletes a row of `refusals`."""


class Write(NamedTuple):
    field: str
    key: int
    old: Any
    new: Any

    def reversed(self) -> "Write":
        return Write(self.field, self.key, self.new, self.old)


class Step:
    """A correction being made."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.cost = 0
        self.faces: list[FaceId] = []
        self.writes: list[Write] = []
        self.change = Change(frozenset(), frozenset())

    def set(self, column: str, keys: Iterable[int], value: object) -> None:
        sql = f"SELECT id, {column} FROM {_COLUMNS[column]} WHERE id {AMONG} AND {column} IS NOT ?"
        self._write([Write(column, key, old, value) for key, old in self.catalogue.rows(sql, listed(keys), value)])

    def place(self, faces: Iterable[int], person: int | None) -> None:
        """Noted even for faces already there: a regroup may move them between an undo and its redo."""
        rows = self.catalogue.rows(f"SELECT id, person FROM faces WHERE id {AMONG}", listed(faces))
        self._write([Write("person", face, old, person) for face, old in rows])

    def hold(self, faces: Iterable[int], at_least: Hold) -> None:
        looser = self.catalogue.column(f"SELECT id FROM faces WHERE id {AMONG} AND hold < ?", listed(faces), at_least)
        self.set("hold", looser, at_least)

    def new_person(self) -> PersonId:
        return PersonId(self.catalogue.run("INSERT INTO people DEFAULT VALUES"))

    def refused_by(self, person: int) -> list[FaceId]:
        return self.catalogue.column("SELECT face FROM refusals WHERE person = ?", person)

    def refuse(self, faces: Iterable[int], person: int) -> None:
        self._write([Write("refusal", face, None, person) for face in sorted({*faces} - {*self.refused_by(person)})])

    def allow(self, faces: Iterable[int], person: int) -> None:
        self._write([Write("refusal", face, person, None) for face in sorted({*faces} & {*self.refused_by(person)})])

    def _write(self, writes: list[Write]) -> None:
        change = _apply(self.catalogue, writes)
        self.writes += writes
        self.change = Change(self.change.faces | change.faces, self.change.people | change.people)


def _apply(catalogue: Catalogue, writes: list[Write]) -> Change:
    faces = frozenset(FaceId(write.key) for write in writes if _COLUMNS.get(write.field) != "people")
    owners = f"SELECT DISTINCT person FROM faces WHERE id {AMONG}", listed(faces)
    people = {*catalogue.column(*owners)}  # read, not taken from the journal: a regroup may have moved them
    for field, run in groupby(writes, lambda write: write.field):
        batch = list(run)
        if field == "refusal":
            gone, come = [(w.key, w.old) for w in batch if w.old], [(w.key, w.new) for w in batch if w.new]
            catalogue.run_many("DELETE FROM refusals WHERE face = ? AND person = ?", gone)
            catalogue.run_many("INSERT OR IGNORE INTO refusals (face, person) VALUES (?, ?)", come)
            people |= {person for _, person in gone + come}
        else:
            catalogue.run_many(
                f"UPDATE {_COLUMNS[field]} SET {field} = ? WHERE id = ?", [(w.new, w.key) for w in batch]
            )
            people |= {w.key for w in batch if _COLUMNS[field] == "people"}
    people = (people | {*catalogue.column(*owners)}) - {None}
    catalogue.run(f"UPDATE people SET pinned = 1 WHERE id {AMONG}", listed(people))
    return Change(faces, frozenset(people))


class Journal:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._last_action: float | None = None
        self.listeners: list[Callable[[Change], None]] = []
        """Told of each correction, undo and redo once it is committed, on the thread that made it."""

    @contextmanager
    def step(self, kind: str) -> Iterator[Step]:
        """Make one correction. One that changes nothing leaves no row."""
        step, now = Step(self._catalogue), time.monotonic()
        with self._catalogue.transaction():
            yield step
            if all(write.old == write.new for write in step.writes):
                return
            self._record(kind, step, None if self._last_action is None else now - self._last_action)
        self._announce(step.change)

    def undo(self) -> Correction | None:
        return self._replay(self.next_undo, undone=True)

    def redo(self) -> Correction | None:
        return self._replay(self.next_redo, undone=False)

    def next_undo(self) -> Correction | None:
        return next(iter(self._read("NOT undone ORDER BY id DESC LIMIT 1")), None)

    def next_redo(self) -> Correction | None:
        return next(iter(self._read("undone ORDER BY id LIMIT 1")), None)

    def in_force(self) -> list[Correction]:
        return self._read("NOT undone ORDER BY id")

    def cost(self) -> int:
        return int(self._catalogue.value("SELECT total(cost) FROM corrections WHERE NOT undone"))

    def _record(self, kind: str, step: Step, seconds: float | None) -> None:
        self._catalogue.run("DELETE FROM corrections WHERE undone")
        sql = "INSERT INTO corrections (kind, cost, faces, made, seconds) VALUES (?, ?, ?, ?, ?)"
        number = self._catalogue.run(sql, kind, step.cost, listed(step.faces), time.time(), seconds)
        self._catalogue.run_many("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", [(number, *w) for w in step.writes])

    def _replay(self, pick: Callable[[], Correction | None], *, undone: bool) -> Correction | None:
        with self._catalogue.transaction():
            if (correction := pick()) is None:
                return None
            sql = "SELECT field, key, old, new FROM changes WHERE correction = ? ORDER BY rowid"
            writes = [Write(*row) for row in self._catalogue.rows(sql, correction.id)]
            change = _apply(self._catalogue, [write.reversed() for write in reversed(writes)] if undone else writes)
            self._catalogue.run("UPDATE corrections SET undone = ? WHERE id = ?", undone, correction.id)
        self._announce(change)
        return correction

    def _announce(self, change: Change) -> None:
        self._last_action = time.monotonic()
        for listener in self.listeners:
            listener(change)

    def _read(self, which: str) -> list[Correction]:
        rows = self._catalogue.rows(f"SELECT id, kind, cost, faces, made, seconds FROM corrections WHERE {which}")
        return [Correction(number, kind, cost, json.loads(faces), *rest) for number, kind, cost, faces, *rest in rows]
