"""What the corrections in force have cost, in operations and in seconds.

- A correction took the time since the user's previous action. If that is unknown or over `IDLE`, the user was away:
  the correction is counted, and not timed.
- Its seconds are shared equally among its operations. Sharing by cost would assume the ratio that is being measured.
"""

import numpy as np

from faceorg.arrays import Floats
from faceorg.grouping.cost import ADD, MERGE, REMOVE
from faceorg.library.records import Effort, Operation, Stretch
from faceorg.library.store.store import Store

IDLE = 30
"""The most seconds that a correction may take and still be timed."""
FEWEST_TIMED = 5
"""How many timed corrections a kind of operation needs before it is given a time."""

_COSTS = {"add": ADD, "remove": REMOVE, "merge": MERGE}
_MOST_STRETCHES = 24
_SHORTEST_STRETCH = 3


def effort(store: Store) -> Effort:
    with store.transaction(write=False):
        rows, faces = store.corrections.in_force(), store.faces.count()
    figures = [(row.adds, row.removes, row.merges, row.cost, len(row.faces), row.made, row.seconds) for row in rows]
    table = np.array(figures, float).reshape(-1, 7)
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
