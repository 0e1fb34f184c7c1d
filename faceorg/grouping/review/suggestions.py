"""Make suggestions about one person: who else may be them, whether they are two, and which faces fit worst.

Each takes the rows of that person, and looks only at the faces near them. benchmarks/suggestions.py measures them.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from faceorg.arrays import Bools, Floats, Ints, firsts, spaced, unit
from faceorg.grouping.constraints import Constraints
from faceorg.grouping.episode.replay import features_of
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.neighbours.nearby import nearby
from faceorg.grouping.policies.default import DefaultPolicy
from faceorg.grouping.state import State

LOOKS_LIKE_TWO = 0.2
"""A split is suggested where the chance that its parts are one person is lower."""
LIKELY = 0.2
LEAST_PART = 3  # faces; the review asks about strays
_SAMPLE = 400
_AXES = 3
_ROUNDS = 5


class Cut(NamedTuple):
    smaller: Ints
    larger: Ints
    chance: float
    """The probability that the two parts are one person."""


def fits(faces: PreparedFaces, rows: Ints) -> Floats:
    """Return the cosine of each of these faces with the centroid of the others."""
    weighted = faces.vectors[rows] * faces.weight[rows, None]
    cosines: Floats = np.einsum("nd,nd->n", faces.vectors[rows], unit(weighted.sum(axis=0) - weighted))
    return cosines


def matches(
    policy: DefaultPolicy, faces: PreparedFaces, person: Ints, usable: Bools, rows: Ints
) -> tuple[Ints, Floats]:
    """Return one face of each nearby group, and the probability that the group is this person, likeliest first."""
    near = nearby(faces, person, usable, [rows])
    state = State(faces[near], policy.settings, replace(Constraints.none(len(near)), person=person[near]))
    groups = state.groups
    own = groups.label[np.searchsorted(near, rows[0])]
    others = firsts(groups.label)
    others = others[groups.label[others] != own]
    others = others[groups.centroid[groups.label[others]] @ groups.centroid[own] >= policy.settings.limit]
    if not len(others):
        return others, np.empty(0, np.float32)
    chance = policy.chances(policy.features(state, groups.pairs(groups.label[others], np.full(len(others), own))))
    order = np.argsort(-chance, kind="stable")
    return near[others[order]], chance[order]


def best_cut(policy: DefaultPolicy, faces: PreparedFaces, person: Ints, usable: Bools, rows: Ints) -> Cut | None:
    """Try a few ways to split the person in two, and return the one that the policy would least want to merge."""
    cuts = []
    for side in _halvings(faces, rows):
        parts = sorted((rows[side], rows[~side]), key=len)
        chance = policy.chances(features_of(policy, faces, person, usable, [(parts[0], parts[1])]))
        cuts.append(Cut(parts[0], parts[1], float(chance[0])))
    return min(cuts, key=lambda cut: cut.chance, default=None)


def _halvings(faces: PreparedFaces, rows: Ints) -> list[Bools]:
    """Return masks that split the rows by two-means, started from the widest gap along each main axis."""
    if len(rows) < 2 * LEAST_PART:
        return []
    vectors, weight, sample = faces.vectors[rows], faces.weight[rows], spaced(np.arange(len(rows)), _SAMPLE)
    centred = vectors - np.average(vectors, axis=0, weights=weight)
    axes = np.linalg.svd(centred[sample] * np.sqrt(weight[sample, None]), full_matrices=False)[2][:_AXES]
    found = {}
    for along in axes @ centred.T:
        side = along > widest_gap(along)
        for _ in range(_ROUNDS):
            centres = unit(np.stack([weight * side, weight * ~side]) @ vectors)
            side = vectors @ (centres[0] - centres[1]) > 0
        if LEAST_PART <= side.sum() <= len(rows) - LEAST_PART:
            found[(side ^ side[0]).tobytes()] = side
    return list(found.values())


def widest_gap(values: Floats) -> float:
    """Return the threshold with the most variance between its two sides."""
    ordered, below = np.sort(values), np.arange(1, len(values))
    between = np.cumsum(ordered - ordered.mean())[:-1] ** 2 / (below * below[::-1])
    return float(ordered[between.argmax()])
