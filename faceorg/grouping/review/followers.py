"""Find the followers: the faces of a person that should go where the user has just moved some of the others.

The moved faces seed a cut of the person in two. The cut counts only if its sides are two people, and the moved faces
are one of them. So parting a true person, or removing junk, has no followers. benchmarks/followers.py measures both.
"""

from typing import NamedTuple

import numpy as np

from faceorg.arrays import Bools, Floats, Ints, unit
from faceorg.grouping.episode.replay import features_of
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.policies.default import DefaultPolicy
from faceorg.grouping.review.suggestions import fits, widest_gap

PLAINLY = 0.15
"""A face plainly belongs to one side if its `leaning` is larger than this."""
_ROUNDS = 6
_LEAST_LEANING = 0.03
_LEAST_STAYING = 2  # faces; a single odd one does not make the rest somebody else
_MOST_OVERLAP = 0.75  # between the two sides, as `_overlap` measures it
_MOST_CHANCE = 0.1  # that the two sides are one person
_CLEAN_GAP = 8  # standard deviations
_LEAST_FOR_GAP = 5  # faces on each side
# These are shares of the fit that is usual on the leaving side. A follower may be a poor picture.
_LEAST_FIT = 0.5
_LEAST_FOLLOWER_FIT = 0.3


class Following(NamedTuple):
    followers: Ints
    """The surest come first."""
    leaders: Ints
    """The moved faces that the followers resemble."""


def find_followers(
    policy: DefaultPolicy, faces: PreparedFaces, person: Ints, usable: Bools, moved: Ints, rest: Ints
) -> Following | None:
    """Return those of the rows `rest` that are the same person as the rows `moved`, if the others are someone else."""
    if not len(moved) or len(rest) <= _LEAST_STAYING:
        return None
    cuts = [(rest[side], rest[~side]) for side in _cuts(faces, moved, rest)]
    overlaps = [_overlap(faces, np.append(moved, going), staying) for going, staying in cuts]
    if not cuts or min(overlaps) > _MOST_OVERLAP:
        return None
    going, staying = cuts[int(np.argmin(overlaps))]
    leaving = np.append(moved, going)
    usual = float(np.median(fits(faces, leaving)))
    least = _LEAST_FIT * usual
    leaders = moved[(_cosines(faces, moved, going) > least) & (leaning(faces, moved, going, staying) > 0)]
    if not len(leaders) or np.median(fits(faces, staying)) < least:
        return None
    leaving = np.append(leaders, going)

    def chance(one: Ints, other: Ints) -> float:
        return float(policy.chances(features_of(policy, faces, person, usable, [(one, other)]))[0])

    if chance(leaders, going) < 0.5 or not (_clean(faces, leaving, staying) or chance(leaving, staying) < _MOST_CHANCE):
        return None
    lean = leaning(faces, going, leaving, staying)
    sure = (lean > _LEAST_LEANING) & (_cosines(faces, going, leaving) > _LEAST_FOLLOWER_FIT * usual)
    sure &= ~np.isin(faces.photo[going], faces.photo[leaders])
    return Following(going[sure][np.argsort(-lean[sure], kind="stable")], leaders) if sure.any() else None


def leaning(faces: PreparedFaces, rows: Ints, one: Ints, other: Ints) -> Floats:
    """Return how much nearer each of these faces is to the centroid of `one` than to that of `other`, in cosine."""
    return _cosines(faces, rows, one) - _cosines(faces, rows, other)


def _cosines(faces: PreparedFaces, rows: Ints, group: Ints) -> Floats:
    """Return the cosine of each face with a group's centroid. A face that is in the group is left out of it."""
    own = (faces.weight[rows] * np.isin(rows, group))[:, None] * faces.vectors[rows]
    cosines: Floats = np.einsum("nd,nd->n", faces.vectors[rows], unit(faces.weight[group] @ faces.vectors[group] - own))
    return cosines


def _cuts(faces: PreparedFaces, moved: Ints, rest: Ints) -> list[Bools]:
    """Return masks of `rest` from two-means, with the moved faces held on the true side, from a few starts."""
    near, found = _cosines(faces, rest, moved), {}
    for side in (near > widest_gap(near), near == near.max(), near > np.quantile(near, 0.1)):
        for _ in range(_ROUNDS):
            last, side = side, leaning(faces, rest, np.append(moved, rest[side]), rest[~side]) > 0
            if (last == side).all():
                break
        if side.any() and (~side).sum() >= _LEAST_STAYING:
            found[side.tobytes()] = side
    return list(found.values())


def _clean(faces: PreparedFaces, one: Ints, other: Ints) -> bool:
    """Return whether a wide gap parts two groups. One person's looks shade into each other, but look-alikes' do not."""
    high, low = (leaning(faces, rows, one, other) for rows in (one, other))
    spread = np.concatenate([high - high.mean(), low - low.mean()]).std()
    return min(len(one), len(other)) >= _LEAST_FOR_GAP and bool(high.mean() - low.mean() > _CLEAN_GAP * spread)


def _overlap(faces: PreparedFaces, one: Ints, other: Ints) -> float:
    """Return the mean cosine across two groups, over that within them: near 1 for one person, 0 for strangers."""
    sums = [faces.weight[rows] @ faces.vectors[rows] for rows in (one, other)]
    totals, squares = ([float((faces.weight[rows] ** power).sum()) for rows in (one, other)] for power in (1, 2))
    within = [(each @ each - own) / (total**2 - own) for each, total, own in zip(sums, totals, squares, strict=True)]
    return float(sums[0] @ sums[1] / np.prod(totals) / np.sqrt(np.maximum(within, 1e-3).prod()))
