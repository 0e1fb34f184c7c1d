"""Compute the features of a decision that the user took outside an episode."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from faceorg.arrays import Bools, Floats, Ints, dense
from faceorg.grouping.constraints import Constraints
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.neighbours.nearby import nearby
from faceorg.grouping.policies.base import Policy
from faceorg.grouping.state import State


def features_of(
    policy: Policy, faces: PreparedFaces, person: Ints, usable: Bools, pairs: Sequence[tuple[Ints, Ints]]
) -> Floats:
    """Return a row of features for each pair of sets of rows.

    Each set is treated as a group, and all other faces stay in their `person`. Any two sets must be equal or have no
    face in common.
    """
    sets = list({int(rows[0]): rows for pair in pairs for rows in pair}.values())
    person = person.copy()
    for number, rows in enumerate(sets, int(person.max()) + 1):
        person[rows] = number
    near = nearby(faces, person, usable, sets)
    state = State(faces[near], policy.settings, replace(Constraints.none(len(near)), person=dense(person[near])))
    one, other = state.groups.label[np.searchsorted(near, [[first[0], second[0]] for first, second in pairs])].T
    return policy.features(state, state.groups.pairs(one, other))
