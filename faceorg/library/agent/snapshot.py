"""What the catalogue says of each face, as arrays."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from faceorg.arrays import Bools, Ints, among
from faceorg.grouping.constraints import Constraints
from faceorg.library.records import Certainty
from faceorg.library.store.database import Catalogue

_STATE = "(coalesce(person, 0) << 4) + (hold << 2) + (fresh << 1) + NOT (absent OR dismissed) AS state"


@dataclass(frozen=True, eq=False)
class Mirror:
    """The faces table as one packed number for each id. Keep only one that was read outside a write."""

    packed: Ints
    turn: int

    @classmethod
    def read(cls, catalogue: Catalogue, last_face: int, earlier: Self | None = None) -> Self:
        with catalogue.transaction(write=False):
            turn = catalogue.value("SELECT coalesce(max(turn), 0) FROM touches")
            if earlier and earlier.turn <= turn and last_face < len(earlier.packed):
                packed = earlier.packed.copy()
                rows = (
                    f"SELECT face AS id, {_STATE} FROM touches LEFT JOIN faces ON id = face WHERE turn > {earlier.turn}"
                )
            else:
                packed, rows = np.zeros(last_face + 1, np.int64), f"SELECT id, {_STATE} FROM faces"
            faces = _numbers(catalogue, f"SELECT (id << 32) + coalesce(state, 0) AS packed FROM ({rows})")
        faces = faces[faces >> 32 < len(packed)]
        packed[faces >> 32] = faces & 0xFFFFFFFF
        return cls(packed, turn)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A row per face, except for `refusals`."""

    ids: Ints
    person: Ints
    """-1 for none."""
    hold: Ints
    fresh: Bools
    pinned: Bools
    named: Bools
    usable: Bools
    """Its photo is there, and the user has not said that it is no face."""
    refusals: Ints
    """Rows of (face id, person)."""

    @classmethod
    def read(cls, catalogue: Catalogue, ids: Ints, earlier: Mirror | None = None) -> Self:
        """`ids` must ascend. A face that has been deleted reads as alone and unusable."""
        with catalogue.transaction(write=False):
            packed = Mirror.read(catalogue, int(ids.max(initial=0)), earlier).packed[ids]
            pinned = _numbers(catalogue, "SELECT id AS packed FROM people WHERE pinned")
            named = _numbers(catalogue, "SELECT id AS packed FROM people WHERE name IS NOT NULL")
            refusals = _numbers(catalogue, "SELECT (face << 32) + person AS packed FROM refusals")
        person = np.where(packed >> 4, packed >> 4, -1)
        flags = packed & 2 > 0, np.isin(person, pinned), np.isin(person, named), packed & 1 > 0
        return cls(ids, person, packed >> 2 & 3, *flags, np.column_stack([refusals >> 32, refusals & 0xFFFFFFFF]))

    def __getitem__(self, rows: Ints) -> Self:
        return replace(self, **{name: column[rows] for name, column in vars(self).items() if name != "refusals"})

    def rows(self, ids: Ints | list[int]) -> Ints:
        """Of those of these faces that are here."""
        wanted = np.asarray(ids, np.int64)
        return np.searchsorted(self.ids, wanted[among(wanted, self.ids)])

    def refused(self) -> Ints:
        """Rows of (row, person)."""
        face, person = self.refusals[among(self.refusals[:, 0], self.ids)].T
        return np.column_stack([np.searchsorted(self.ids, face), person])

    def constraints(self) -> Constraints:
        return Constraints(self.person, self.hold > Certainty.GUESSED, self.pinned, self.fresh, self.refused())

    def differs_from(self, other: "Snapshot") -> Bools:
        differs: Bools = (self.person != other.person) | (self.hold != other.hold) | (self.usable != other.usable)
        return differs

    def outdated_by(self, now: "Snapshot") -> Bools:
        """The faces that were corrected between this snapshot and `now`, and the rest of their people."""
        pack = np.array([1 << 32, 1])
        refusals: Ints = np.setxor1d(self.refusals @ pack, now.refusals @ pack)
        moved = self.differs_from(now) | (self.pinned != now.pinned) | np.isin(self.ids, refusals >> 32)
        people = np.concatenate([self.person[moved], now.person[moved], refusals & 0xFFFFFFFF])
        outdated: Bools = moved | np.isin(self.person, people[people >= 0])
        return outdated


def _numbers(catalogue: Catalogue, sql: str) -> Ints:
    """One string of numbers takes a fifth of the time that rows would."""
    return np.fromstring(catalogue.value(f"SELECT group_concat(packed) FROM ({sql})") or "", np.int64, sep=",")
