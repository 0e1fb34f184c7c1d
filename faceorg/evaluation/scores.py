"""Measure how far a grouping is from the truth."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from faceorg.arrays import Ints, dense
from faceorg.errors import InputError
from faceorg.grouping.cost import ADD, REMOVE


@dataclass(frozen=True)
class Scores:
    cost: float
    """The operation cost per face of the cheapest way to the truth (He et al. 2018)."""
    precision: float
    """BCubed (Amigó et al. 2009), averaged over the faces of known people; likewise `recall` and `f`."""
    recall: float
    f: float
    pairwise_precision: float
    """The three pairwise scores count all pairs of faces, so a stranger in a group lowers precision.

    With no pairs, they are 1.
    """
    pairwise_recall: float
    pairwise_f: float


def scores(truth: Ints, labels: Ints) -> Scores:
    """Score `labels` against `truth`. Both have a label per face, and a negative one means a face on its own."""
    if len(truth) != len(labels):
        raise InputError(f"There are {len(labels)} labels for {len(truth)} faces.")
    if not len(truth):
        raise InputError("There are no faces to score.")
    person, group = dense(truth), dense(labels)
    table = sparse.csr_array((np.ones(len(person), np.int64), (group, person)))
    removals = len(person) - table.max(axis=1).sum()
    joins = removals + table.shape[0] - table.shape[1]
    shared, counted = table[group, person], truth >= 0 if (truth >= 0).any() else np.ones(len(truth), bool)
    precision, recall = (float((shared / np.bincount(side)[side])[counted].mean()) for side in (group, person))
    cost = float(REMOVE * removals + ADD * joins) / len(person)
    right, made, due = (_pairs(sizes) for sizes in (table.data, np.bincount(group), np.bincount(person)))
    pairwise = (right / made if made else 1.0), (right / due if due else 1.0)
    return Scores(cost, precision, recall, _harmonic(precision, recall), *pairwise, _harmonic(*pairwise))


def _pairs(sizes: Ints) -> int:
    return int((sizes * (sizes - 1)).sum()) // 2


def _harmonic(one: float, other: float) -> float:
    return 2 * one * other / (one + other) if one + other else 0.0
