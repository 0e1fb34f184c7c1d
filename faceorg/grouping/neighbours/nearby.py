"""Select the part of a large library around some groups, so that the agent can judge them without the rest."""

from collections.abc import Sequence

import numpy as np

from faceorg.arrays import Bools, Floats, Ints, running_total, spaced, unit
from faceorg.grouping.faces import PreparedFaces

_NEAREST = 240  # faces, shared among the seeds
_LEAST = 24
_OF_A_SEED = 200
_OF_A_PERSON = 40


def nearby(faces: PreparedFaces, person: Ints, usable: Bools, seeds: Sequence[Ints]) -> Ints:
    """Return the sorted rows of the seeds and of the faces around them.

    Each seed is the rows of one group. The faces around it are its nearest faces, more faces of their people, and faces
    that share their photos. It takes one pass over the vectors, whatever the size of the groups.
    """
    samples = [spaced(seed, _OF_A_SEED) for seed in seeds]
    centres = unit(np.stack([faces.weight[rows] @ faces.vectors[rows] for rows in samples])).T.copy()
    # Multiplying in pieces that fit the processor's cache takes half the time.
    similarity = np.concatenate([faces.vectors[start : start + 512] @ centres for start in range(0, len(faces), 512)])
    similarity[np.concatenate([*seeds, np.flatnonzero(~usable)])] = -1
    core = np.union1d(np.concatenate(samples), _best_rows(similarity, max(_NEAREST // len(seeds), _LEAST)))
    kin = np.flatnonzero(np.isin(person, person[core]) & (person >= 0))
    kin = kin[running_total(person[kin], np.ones_like(kin)) < _OF_A_PERSON]
    rows = np.union1d(kin, np.flatnonzero(np.isin(faces.photo, faces.photo[core])))
    return rows[usable[rows] | np.isin(rows, np.concatenate(samples))]


def _best_rows(values: Floats, count: int) -> Ints:
    """Return the rows of the `count` highest values in each column.

    A sample gives a lower bound first, so that most values need no sorting.
    """
    sample = values[:: max(len(values) // (50 * count), 1)]
    floor = np.sort(sample, axis=0)[-min(count, len(sample))]
    row, column = np.divmod(np.flatnonzero(values >= floor), values.shape[1])
    order = np.argsort(-values[row, column], kind="stable")
    best: Ints = row[order][running_total(column[order], np.ones_like(order)) < count]
    return best
