"""These recommenders take their pairs from each group's list of nearest groups."""

from math import isqrt

import numpy as np

from faceorg.arrays import Floats, Ints
from faceorg.grouping.groups import Pairs
from faceorg.grouping.recommenders.base import Recommender
from faceorg.grouping.state import State


class Hierarchical(Recommender):
    """Offer the nearest pair of groups, by the cosine of their centroids. It is the best in He et al. (2018)."""

    def closeness(self, pairs: Pairs, similarity: Floats) -> Floats:
        return similarity


class RandomOrder(Recommender):
    """Offer any pair within the limit, from the whole of each group's list of neighbours.

    He et al. (2018) use it as a control, to show what the order of the pairs is worth.
    """

    def candidates(self) -> tuple[Pairs, Floats]:
        active = np.flatnonzero(self.state.active)
        near, similarity = self.state.neighbours.of(active)
        row, column = np.nonzero(near >= 0)
        return self.state.groups.pairs(active[row], near[row, column]), similarity[row, column]

    def closeness(self, pairs: Pairs, similarity: Floats) -> Floats:
        # Seeded by the state, so that asking twice gives the same round. A pair that is listed twice draws once.
        distinct, which = np.unique(pairs.smaller * len(self.state.groups.label) + pairs.larger, return_inverse=True)
        return np.random.default_rng([len(distinct), len(self.state.groups.alive())]).random(len(distinct))[which]


class KMeans(Recommender):
    """Offer pairs that share a cell of a spherical k-means, nearest first.

    Cells can split a person with many faces, so when they hold no more pairs they are computed again from the present
    groups. With √N cells, that takes O(N·√N) time.
    """

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.cell = np.full(len(state.groups.label), -1)
        """For each slot; -1 if it was empty when the cells were drawn."""
        self._drawn_for: Ints = np.empty(0, np.int64)

    def offer(self) -> Pairs:
        pairs, groups = super().offer(), self.state.groups
        if len(pairs.smaller) or np.array_equal(groups.label, self._drawn_for):
            return pairs
        self._drawn_for = groups.label.copy()
        self.cell[:] = -1
        self.cell[groups.alive()] = _cells(groups.centroid[groups.alive()])
        return super().offer()

    def candidates(self) -> tuple[Pairs, Floats]:
        state = self.state
        active = np.flatnonzero(state.active & (self.cell >= 0))
        near, similarity = state.neighbours.of(active)
        shared = (near >= 0) & (self.cell[near] == self.cell[active, None])
        row, column = np.nonzero(shared & (shared.cumsum(axis=1) <= state.settings.reach))
        return state.groups.pairs(active[row], near[row, column]), similarity[row, column]

    def closeness(self, pairs: Pairs, similarity: Floats) -> Floats:
        return similarity


def _cells(vectors: Floats) -> Ints:
    import faiss  # here, so that the window opens sooner

    options = {"min_points_per_centroid": 1, "max_points_per_centroid": 64}
    means = faiss.Kmeans(vectors.shape[1], isqrt(len(vectors)), niter=10, spherical=True, seed=0, **options)
    means.train(vectors)
    cells: Ints = means.assign(vectors)[1]
    return cells


class RankOrder(Recommender):
    """Offer the pair whose lists of k neighbours agree best (Zhu et al.

    2011), and of equals the nearest. A pair takes O(k²) time.
    """

    def closeness(self, pairs: Pairs, similarity: Floats) -> Floats:
        smaller, larger = (np.column_stack([side, self.state.neighbours.of(side)[0]]) for side in pairs)
        # Two distances that differ do so by 1 / k² at least, so the cosine only breaks ties.
        closeness: Floats = similarity / (4 * smaller.shape[1] ** 2) - rank_order_distance(smaller, larger)
        return closeness


def rank_order_distance(one: Ints, other: Ints) -> Floats:
    """Return the rank-order distance between each row of `one` and the same row of `other`.

    A row is a group followed by its neighbours, padded with -1. A group that is not in a list ranks just past its end.
    """
    there, rank_there = _one_way(one, other)
    back, rank_back = _one_way(other, one)
    distance: Floats = (there + back) / np.minimum(rank_there, rank_back)
    return distance


def _one_way(mine: Ints, theirs: Ints) -> tuple[Ints, Ints]:
    """Sum the ranks in `theirs` of the entries of `mine`, up to its entry for the other group.

    Return those sums, and the rank of that entry.
    """
    width = mine.shape[1]
    their_ranks, rank = np.full(mine.shape, width, np.int16), np.full(len(mine), width)
    for place in range(width):
        their_ranks[mine == theirs[:, place, None]] = place
        rank[mine[:, place] == theirs[:, 0]] = place
    return their_ranks.sum(axis=1, where=(mine >= 0) & (np.arange(width) <= rank[:, None])), rank
