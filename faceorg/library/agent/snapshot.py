"""What the store says of each face at one moment, as arrays."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from faceorg.arrays import Bools, Ints, among
from faceorg.grouping.constraints import Constraints
from faceorg.library.records import Certainty
from faceorg.library.store.faces import FaceStates
from faceorg.library.store.store import Store


@dataclass(frozen=True, eq=False)
class StateCache:
    """The packed state of every face, indexed by id. Keep one only if it was read outside a write."""

    packed: Ints
    last_change: int

    @classmethod
    def read(cls, store: Store, last_face: int, earlier: Self | None = None) -> Self:
        """Read all the faces or, given an earlier cache that can serve, only those that have changed since."""
        with store.transaction(write=False):
            last_change = store.faces.last_change()
            if earlier and earlier.last_change <= last_change and last_face < len(earlier.packed):
                packed, since = earlier.packed.copy(), earlier.last_change
            else:
                packed, since = np.zeros(last_face + 1, np.int64), None
            ids, states = store.faces.packed_states(since)
        packed[ids[ids < len(packed)]] = states[ids < len(packed)]
        return cls(packed, last_change)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Each array has a row per face, except for `refusals`."""

    ids: Ints
    person: Ints
    """-1 for none."""
    certainty: Ints
    needs_grouping: Bools
    user_edited: Bools
    named: Bools
    counts: Bools
    """Its photo is there, and the user has not dismissed it."""
    refusals: Ints
    """Rows of (face id, person)."""

    @classmethod
    def read(cls, store: Store, ids: Ints, earlier: StateCache | None = None) -> Self:
        """Read the faces with these ids, which must ascend. A deleted face reads as alone, and does not count."""
        with store.transaction(write=False):
            faces = FaceStates.unpacked(StateCache.read(store, int(ids.max(initial=0)), earlier).packed[ids])
            edited, named = (np.isin(faces.person, some) for some in (store.people.user_edited(), store.people.named()))
            refusals = store.people.refusals()
        return cls(ids, faces.person, faces.certainty, faces.needs_grouping, edited, named, faces.counts, refusals)

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, **{name: column[rows] for name, column in vars(self).items() if name != "refusals"})

    def rows(self, ids: Ints | list[int]) -> Ints:
        """Return the rows of these face ids, skipping ids that are not in the snapshot."""
        wanted = np.asarray(ids, np.int64)
        return np.searchsorted(self.ids, wanted[among(wanted, self.ids)])

    def refused(self) -> Ints:
        """Return the refusals as pairs of a face's row and a person."""
        face, person = self.refusals[among(self.refusals[:, 0], self.ids)].T
        return np.column_stack([np.searchsorted(self.ids, face), person])

    def constraints(self) -> Constraints:
        held = self.certainty > Certainty.GUESSED
        return Constraints(self.person, held, self.user_edited, self.needs_grouping, self.refused())

    def outdated_by(self, now: "Snapshot") -> Bools:
        """Mark the faces that were corrected between this snapshot and `now`, and the rest of their people."""
        pack = np.array([1 << 32, 1])
        refusals: Ints = np.setxor1d(self.refusals @ pack, now.refusals @ pack)
        moved = (self.person != now.person) | (self.certainty != now.certainty) | (self.counts != now.counts)
        moved |= (self.user_edited != now.user_edited) | np.isin(self.ids, refusals >> 32)
        people = np.concatenate([self.person[moved], now.person[moved], refusals & 0xFFFFFFFF])
        outdated: Bools = moved | np.isin(self.person, people[people >= 0])
        return outdated
