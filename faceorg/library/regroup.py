"""Running the agent over the catalogue.

The agent works on a snapshot, outside any transaction. Whatever the user corrected meanwhile is left as
the user put it: those parts of the result are dropped, and their faces stay fresh for the next regroup.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from faceorg.grouping.album import Bools, Ints
from faceorg.grouping.constraints import Constraints
from faceorg.grouping.episode import Episode
from faceorg.grouping.policies.shipped import default_policy
from faceorg.library.albums import load_album
from faceorg.library.catalogue import AMONG, Catalogue, listed
from faceorg.library.records import Hold
from faceorg.progress import Progress


@dataclass(frozen=True, eq=False)
class Snapshot:
    """What the catalogue says of some faces, a row each."""

    ids: Ints
    person: Ints
    hold: Ints
    fresh: Bools
    pinned: Bools
    refusals: frozenset[tuple[int, int]]

    @classmethod
    def read(cls, catalogue: Catalogue, ids: Ints) -> Self:
        sql = f"""SELECT coalesce(person, -1), hold, fresh, coalesce(pinned, 0) FROM faces
                  LEFT JOIN people ON people.id = person WHERE faces.id {AMONG} ORDER BY faces.id"""
        person, hold, fresh, pinned = np.array(catalogue.rows(sql, listed(ids)), np.int64).reshape(-1, 4).T
        refusals = frozenset(catalogue.rows("SELECT face, person FROM refusals"))
        return cls(ids, person, hold, fresh > 0, pinned > 0, refusals)

    def constraints(self) -> Constraints:
        face, person = np.array(sorted(self.refusals), np.int64).reshape(-1, 2).T
        here = np.isin(face, self.ids)
        refused = np.column_stack([np.searchsorted(self.ids, face[here]), person[here]])
        return Constraints(self.person, self.hold > Hold.GUESSED, self.pinned, self.fresh, refused)

    def outdated_by(self, now: "Snapshot") -> Bools:
        """The faces that were corrected between this snapshot and `now`, and the rest of their people."""
        moved = (self.person != now.person) | (self.hold != now.hold) | (self.pinned != now.pinned)
        refusals = self.refusals ^ now.refusals
        moved |= np.isin(self.ids, [face for face, _ in refusals])
        people = {*self.person[moved], *now.person[moved], *(person for _, person in refusals)} - {-1}
        outdated: Bools = moved | np.isin(self.person, list(people))
        return outdated


def regroup(catalogue: Catalogue, progress: Progress) -> None:
    catalogue.require_writable()
    with catalogue.transaction(write=False):
        if not catalogue.value("SELECT 1 FROM faces JOIN embeddings ON face = id WHERE fresh LIMIT 1"):
            return
        ids, album = load_album(catalogue)
        before = Snapshot.read(catalogue, ids)
    labels = Episode(default_policy(album), album, before.constraints()).run(progress)
    with catalogue.transaction():
        outdated = before.outdated_by(Snapshot.read(catalogue, ids))
        _store(catalogue, before, labels, ~np.isin(labels, labels[outdated]))


def _store(catalogue: Catalogue, before: Snapshot, labels: Ints, valid: Bools) -> None:
    person = people_for(catalogue, before, labels, valid)
    moved = valid & (person != before.person)
    rows = zip(person[moved].tolist(), before.ids[moved].tolist(), strict=True)
    catalogue.run_many("UPDATE faces SET person = nullif(?, -1) WHERE id = ?", rows)
    catalogue.run(f"UPDATE faces SET fresh = 0 WHERE id {AMONG}", listed(before.ids[valid & before.fresh]))


def people_for(catalogue: Catalogue, before: Snapshot, labels: Ints, valid: Bools) -> Ints:
    """The person id of each face, or -1. A group keeps the id of the person that it grew from."""
    owner: dict[int, int] = {}
    taken: set[int] = set()
    known = before.person >= 0
    parts, sizes = np.unique(np.column_stack([labels, before.person, before.pinned])[known], axis=0, return_counts=True)
    for label, person, _ in parts[np.lexsort((-sizes, -parts[:, 2]))].tolist():
        if label not in owner and person not in taken:
            owner[label] = person
            taken.add(person)
    groups, counts = np.unique(labels[valid], return_counts=True)
    for label in groups[counts > 1].tolist():
        if label not in owner:
            owner[label] = catalogue.run("INSERT INTO people DEFAULT VALUES")
    return np.array([owner.get(label, -1) for label in labels.tolist()], np.int64)
