"""The one path for change.

- A correction is a `Edit`: one transaction, which also writes its journal row.
- Each write notes the value that it replaced, so undo and redo are the same code, run in opposite directions.
- A new correction drops those that were undone.
- A person that a step touches is pinned for good. The agent never merges a pinned person away,
  so the ids in the journal keep their meaning across regroups.
- What the agent did between a step and its undo or redo gives way: a face leaves a person that refuses it,
  and follows one that is merged.
"""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, cast

from faceorg.grouping.cost import ADD, MERGE, REMOVE
from faceorg.library.records import Certainty, Change, Correction, FaceId, Lesson, PersonId
from faceorg.library.store.database import AMONG, Catalogue, listed

_COLUMNS = {
    **dict.fromkeys(("person", "hold", "fresh", "dismissed", "drawn", "x", "y", "width", "height"), "faces"),
    **dict.fromkeys(("name", "hidden", "cover"), "people"),
}
"""The columns that steps write, with their tables. The field "refusal" adds or deletes a row of `refusals`.
The field "heir" writes nothing: it notes whom a person was merged into."""


class Write(NamedTuple):
    """These rows all went from one value to another."""

    field: str
    keys: list[int]
    old: Any
    new: Any

    def reversed(self) -> "Write":
        return Write(self.field, self.keys, self.new, self.old)


class Edit:
    """A correction being made."""

    def __init__(self, catalogue: Catalogue, kind: str) -> None:
        self.catalogue, self.kind = catalogue, kind
        self.adds = self.removes = self.merges = 0
        self.lessons: list[Lesson] = []
        self.faces: list[FaceId] = []
        self.writes: list[Write] = []
        self.change = Change()

    @property
    def cost(self) -> int:
        return ADD * self.adds + REMOVE * self.removes + MERGE * self.merges

    @property
    def has_features(self) -> bool:
        """Such a lesson comes from watching the agent, and is worth keeping even if no face moves."""
        return any(lesson.features is not None for lesson in self.lessons)

    def teach(self, smaller: Sequence[int], larger: Sequence[int], *, merge: bool) -> None:
        if smaller and larger:
            self.lessons.append(Lesson(smaller, larger, merge))

    def set(self, column: str, keys: Iterable[int], value: object) -> None:
        self._overwrite(column, keys, value, f"{column} IS NOT wanted")

    def place(self, faces: Iterable[int], person: int | None) -> None:
        """Noted even for faces already there: a regroup may move them between an undo and its redo."""
        keys = list(faces)
        self._overwrite("person", keys, person, "TRUE")
        # So is their hold: a file may confirm a face as someone else before this step is undone or redone.
        sql = f"SELECT hold, json_group_array(id) FROM faces WHERE id {AMONG} GROUP BY 1"
        for hold, rows in self.catalogue.rows(sql, listed(keys)):
            self.writes.append(Write("hold", json.loads(rows), hold, hold))

    def hold(self, faces: Iterable[int], at_least: Certainty) -> None:
        self._overwrite("hold", faces, at_least, "hold < wanted")

    def new_person(self) -> PersonId:
        return PersonId(self.catalogue.run("INSERT INTO people DEFAULT VALUES"))

    def merged(self, gone: int, heir: int) -> None:
        self.writes.append(Write("heir", [gone], None, heir))

    def refused_by(self, person: int) -> list[FaceId]:
        return self.catalogue.column("SELECT face FROM refusals WHERE person = ?", person)

    def refuse(self, faces: Iterable[int], person: int) -> None:
        self._write(Write("refusal", sorted({*faces} - {*self.refused_by(person)}), None, person))

    def allow(self, faces: Iterable[int], person: int) -> None:
        self._write(Write("refusal", sorted({*faces} & {*self.refused_by(person)}), person, None))

    def _overwrite(self, column: str, keys: Iterable[int], value: object, where: str) -> None:
        sql = f"""SELECT {column}, json_group_array(id) FROM {_COLUMNS[column]}, (SELECT ? AS wanted)
                  WHERE id {AMONG} AND {where} GROUP BY 1"""
        for old, rows in self.catalogue.rows(sql, value, listed(keys)):
            self._write(Write(column, json.loads(rows), old, value))

    def _write(self, write: Write) -> None:
        if write.keys:
            self.change |= _apply(self.catalogue, write)
            self.writes.append(write)


def _apply(catalogue: Catalogue, write: Write) -> Change:
    field, keys, table = write.field, listed(write.keys), _COLUMNS.get(write.field)
    if field == "heir":
        return Change()
    if table == "people":
        faces, people = [], write.keys
    else:  # their people are read, not taken from the journal: a regroup may have moved them
        faces, people = write.keys, catalogue.column(f"SELECT DISTINCT person FROM faces WHERE id {AMONG}", keys)
    if table:
        catalogue.run(
            f"UPDATE {table} SET {field} = ? WHERE {field} IS NOT ? AND id {AMONG}", write.new, write.new, keys
        )
    elif write.new is None:
        catalogue.run(f"DELETE FROM refusals WHERE person = ? AND face {AMONG}", write.old, keys)
    else:
        catalogue.run(
            "INSERT OR IGNORE INTO refusals (person, face) SELECT ?, value FROM json_each(?)", write.new, keys
        )
    named = [write.old, write.new] if field in ("person", "refusal") else []
    touched = frozenset(PersonId(person) for person in people + named if person is not None)
    catalogue.run(f"UPDATE people SET pinned = 1 WHERE NOT pinned AND id {AMONG}", listed(touched))
    changed = frozenset(cast(list[FaceId], faces))
    return Change(changed, touched, changed if field in ("x", "y", "width", "height") else frozenset())


def _enforce_refusals(catalogue: Catalogue, faces: Iterable[int]) -> Change:
    edit = Edit(catalogue, "")
    sql = f"SELECT id FROM faces JOIN refusals ON face = id AND refusals.person = faces.person WHERE id {AMONG}"
    refused = catalogue.column(sql, listed(faces))
    edit.place(refused, None)
    edit.set("hold", refused, Certainty.GUESSED)
    edit.set("fresh", refused, 1)
    return edit.change


class Journal:
    def __init__(self, catalogue: Catalogue, recorded: Callable[[Edit, int], None]) -> None:
        """`recorded` is given each step and its id, inside its transaction."""
        self._catalogue, self._recorded = catalogue, recorded
        self._last_action: float | None = None
        self.listeners: list[Callable[[Change], None]] = []
        """Told of each correction, undo and redo once it is committed, on the thread that made it."""

    @property
    def used(self) -> bool:
        """Whether anything has been corrected, undone or redone since the library was opened."""
        return self._last_action is not None

    @contextmanager
    def edit(self, kind: str) -> Iterator[Edit]:
        """Make one correction. One that changes nothing leaves no row."""
        edit, now = Edit(self._catalogue, kind), time.monotonic()
        with self._catalogue.transaction():
            yield edit
            if all(write.old == write.new for write in edit.writes) and not edit.has_features:
                return
            self._record(edit, None if self._last_action is None else now - self._last_action)
        self._announce(edit.change)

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

    def _record(self, edit: Edit, seconds: float | None) -> None:
        self._catalogue.run("DELETE FROM corrections WHERE undone")
        sql = """INSERT INTO corrections (kind, cost, adds, removes, merges, faces, made, seconds, run)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, (SELECT id FROM runs WHERE ended IS NULL))"""
        operations = edit.cost, edit.adds, edit.removes, edit.merges
        number = self._catalogue.run(sql, edit.kind, *operations, listed(edit.faces), time.time(), seconds)
        self._note(number, edit.writes)
        self._recorded(edit, number)

    def _note(self, number: int, writes: list[Write]) -> None:
        rows = [(number, write.field, listed(write.keys), write.old, write.new) for write in writes]
        self._catalogue.run_many("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", rows)

    def _merge_latecomers(self, correction: Correction, writes: list[Write]) -> Change:
        """Faces that joined a person while its merge was undone become part of that merge."""
        edit = Edit(self._catalogue, correction.kind)
        for write in writes:
            if write.field == "heir":
                edit.place(self._catalogue.column("SELECT id FROM faces WHERE person = ?", *write.keys), write.new)
        self._note(correction.id, edit.writes)
        return edit.change

    def _replay(self, pick: Callable[[], Correction | None], *, undone: bool) -> Correction | None:
        with self._catalogue.transaction():
            if (correction := pick()) is None:
                return None
            sql = "SELECT field, keys, old, new FROM changes WHERE correction = ? ORDER BY rowid"
            writes = [Write(f, json.loads(keys), *rest) for f, keys, *rest in self._catalogue.rows(sql, correction.id)]
            change = Change()
            for write in [write.reversed() for write in reversed(writes)] if undone else writes:
                change |= _apply(self._catalogue, write)
            if not undone:
                change |= self._merge_latecomers(correction, writes)
            change |= _enforce_refusals(self._catalogue, change.faces)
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
