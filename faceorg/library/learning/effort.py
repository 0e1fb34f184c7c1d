"""What the corrections in force have cost, in operations and in seconds.

- A correction took the time since the user's previous action. If that is unknown or over `IDLE`, the user was away:
  the correction is counted, and not timed.
- Its seconds are shared equally among its operations. Sharing by cost would assume the ratio that is being measured.
"""

from dataclasses import dataclass

import numpy as np

from faceorg.arrays import Floats
from faceorg.grouping.cost import ADD, MERGE, REMOVE
from faceorg.library.store.database import Catalogue

IDLE = 30
"""Seconds."""
FEWEST_TIMED = 5
"""Corrections, for a kind of operation to have a time."""

_COSTS = {"add": ADD, "remove": REMOVE, "merge": MERGE}
_MOST_STRETCHES = 24
_SHORTEST_STRETCH = 3


@dataclass(frozen=True)
class Operation:
    kind: str
    count: int
    cost: int
    seconds: float
    """Of all those that were timed."""
    seconds_each: float | None
    """None while too few were."""


@dataclass(frozen=True)
class Stretch:
    """Corrections that were made one after another."""

    ended: float
    cost_per_face: float
    """Over the faces that they acted on."""


@dataclass(frozen=True)
class Effort:
    corrections: int
    cost: int
    seconds: float
    """Including corrections that cost nothing, such as naming."""
    faces: int
    """In the library."""
    operations: list[Operation]
    """Add, remove and merge."""
    history: list[Stretch]

    @property
    def ratio(self) -> tuple[float, ...] | None:
        """The time of an add, a remove and a merge, in adds. None while one of them has no time."""
        times = [operation.seconds_each for operation in self.operations if operation.seconds_each]
        return tuple(each / times[0] for each in times) if len(times) == len(self.operations) else None


def effort(catalogue: Catalogue) -> Effort:
    sql = """SELECT adds, removes, merges, cost, json_array_length(faces), made, seconds
             FROM corrections WHERE NOT undone ORDER BY id"""
    with catalogue.transaction(write=False):
        table = np.array(catalogue.rows(sql), float).reshape(-1, 7)
        faces = catalogue.value("SELECT count(*) FROM faces WHERE NOT (absent OR dismissed)")
    counts, (cost, handled, made, seconds) = table[:, :3], table[:, 3:].T
    seconds = np.where(seconds <= IDLE, seconds, np.nan)
    each = seconds / np.maximum(counts.sum(axis=1), 1)
    operations = [_operation(kind, count, each) for kind, count in zip(_COSTS, counts.T, strict=True)]
    history = _history(*(column[handled > 0] for column in (cost, handled, made)))
    return Effort(len(table), int(cost.sum()), float(np.nansum(seconds)), faces, operations, history)


def _operation(kind: str, count: Floats, each: Floats) -> Operation:
    timed = (count > 0) & ~np.isnan(each)
    seconds, total = float(count[timed] @ each[timed]), int(count.sum())
    mean = seconds / float(count[timed].sum()) if timed.sum() >= FEWEST_TIMED else None
    return Operation(kind, total, total * _COSTS[kind], seconds, mean)


def _history(cost: Floats, handled: Floats, made: Floats) -> list[Stretch]:
    count = min(len(cost) // _SHORTEST_STRETCH, _MOST_STRETCHES)
    parts = np.array_split(np.arange(len(cost)), count) if count else []
    return [Stretch(float(made[rows[-1]]), float(cost[rows].sum() / handled[rows].sum())) for rows in parts]
