"""The examples that corrections give, and the attempts to learn from them."""

import json
from collections.abc import Iterable, Set
from typing import NamedTuple

from faceorg.arrays import Floats
from faceorg.library.records import Learning
from faceorg.library.store.connection import listed
from faceorg.library.store.database import Table
from faceorg.library.store.embeddings import packed, unpacked

_IN_FORCE = "examples JOIN corrections ON id = correction WHERE NOT undone"
_FIGURES = ("made", "examples", "held_out", "cost_before", "cost_after", "more_merges", "fewer_merges")


class ExampleRow(NamedTuple):
    correction: int
    smaller: list[int]
    """The faces of one side. A sample stands for a big group."""
    larger: list[int]
    merge: bool
    cost: int
    """What the other action would cost."""
    basis: str | None
    """The version and the network of the features."""
    features: Floats | None
    """None if they have yet to be worked out."""


class Examples(Table):
    name = "examples"

    def add(self, examples: Iterable[ExampleRow]) -> None:
        sql = """INSERT INTO examples (correction, smaller, larger, merge, cost, basis, features)
                 VALUES (?, ?, ?, ?, ?, ?, ?)"""
        self._db.run_many(sql, [(*_key(one), one.merge, one.cost, one.basis, packed(one.features)) for one in examples])

    def set_features(self, examples: Iterable[ExampleRow]) -> None:
        sql = "UPDATE examples SET basis = ?, features = ? WHERE correction = ? AND smaller = ? AND larger = ?"
        self._db.run_many(sql, [(one.basis, packed(one.features), *_key(one)) for one in examples])

    def in_force(self, basis: str) -> list[ExampleRow]:
        """Return the examples of the corrections in force, oldest first. Features of another basis come as None."""
        sql = f"""SELECT correction, smaller, larger, merge, examples.cost, CASE basis WHEN ? THEN features END
                  FROM {_IN_FORCE} ORDER BY correction, examples.rowid"""
        return [
            ExampleRow(correction, json.loads(smaller), json.loads(larger), merge, cost, basis, data and unpacked(data))
            for correction, smaller, larger, merge, cost, data in self._db.rows(sql, basis)
        ]

    def merges(self) -> list[tuple[list[int], list[int]]]:
        """Return the two sides of each example in force whose right action is to merge."""
        rows = self._db.rows(f"SELECT smaller, larger FROM {_IN_FORCE} AND merge")
        return [(json.loads(smaller), json.loads(larger)) for smaller, larger in rows]

    def count_untried(self, network: str) -> int:
        """Count the examples that have come since the last attempt to learn for a network."""
        last = "SELECT coalesce(max(last_correction), 0) FROM learnings WHERE network = ?"
        return int(self._db.value(f"SELECT count(*) FROM {_IN_FORCE} AND id > ({last})", network))

    def delete_of_correction(self, correction: int) -> None:
        self._db.run("DELETE FROM examples WHERE correction = ?", correction)

    def delete_with_faces(self, faces: Set[int]) -> None:
        rows = self._db.rows("SELECT rowid, smaller, larger FROM examples")
        found = [(row,) for row, *sides in rows if any(not faces.isdisjoint(json.loads(side)) for side in sides)]
        self._db.run_many("DELETE FROM examples WHERE rowid = ?", found)


class Learnings(Table):
    name = "learnings"

    def all(self, in_use: int) -> list[Learning]:
        """Return every attempt, oldest first."""
        rows = self._db.rows(f"SELECT id, kept, {', '.join(_FIGURES)} FROM learnings ORDER BY id")
        return [Learning(number, bool(kept), number == in_use, *figures) for number, kept, *figures in rows]

    def kept(self) -> dict[int, str]:
        """Return the attempts whose policy was kept, each with the network that it is for."""
        return dict(self._db.rows("SELECT id, network FROM learnings WHERE kept"))

    def last_correction(self, learning: int) -> int:
        """Return the id of the last correction that an attempt saw, or 0 if there is no such attempt."""
        return int(self._db.value("SELECT last_correction FROM learnings WHERE id = ?", learning) or 0)

    def add(self, network: str, kept: bool, last_correction: int, figures: Iterable[float]) -> int:
        """Note an attempt, and return its id. The figures are the fields of `Learning` from `made` on."""
        named = dict(zip(_FIGURES, figures, strict=True))
        return self.insert(network=network, kept=kept, last_correction=last_correction, **named)

    def delete_all(self) -> None:
        self._db.run("DELETE FROM learnings")


def _key(example: ExampleRow) -> tuple[int, str, str]:
    return example.correction, listed(example.smaller), listed(example.larger)
