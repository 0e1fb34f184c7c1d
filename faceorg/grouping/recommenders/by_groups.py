"""These recommenders take their pairs from each group's list of nearest groups."""

from math import isqrt

import faiss
import numpy as np

from faceorg.arrays import Floats, Ints
from faceorg.grouping.groups import Pairs
from faceorg.grouping.recommenders.base import Recommender
from faceorg.grouping.state import State


class Hierarchical(Recommender):
    """The nearest pair of groups, by the cosine of their centroids."""

    def closeness(self, pairs: Pairs, similarity: Floats) -> Floats:
        return similarity


class RandomOrder(Recommender):
    """Any pair within the limit, from the whole of each group's list of neighbours."""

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
    """Pairs that share a cell, nearest first.

    Cells cut big people apart, so once they hold no more pairs they are drawn again around the groups as they now are.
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
    options = {"min_points_per_centroid": 1, "max_points_per_centroid": 64}
    means = faiss.Kmeans(vectors.shape[1], isqrt(len(vectors)), niter=10, spherical=True, seed=0, **options)
    means.train(vectors)
    cells: Ints = means.assign(vectors)[1]
    return cells


class RankOrder(Recommender):
    """The pair whose neighbour lists agree best; of equals, the nearest."""

    def closeness(self, pairs: Pairs, similarity: Floats) -> Floats:
        smaller, larger = (np.column_stack([side, self.state.neighbours.of(side)[0]]) for side in pairs)
        # Two distances that differ do so by 1 / k² at least, so the cosine only breaks ties.
        closeness: Floats = similarity / (4 * smaller.shape[1] ** 2) - rank_order_distance(smaller, larger)
        return closeness


def rank_order_distance(one: Ints, other: Ints) -> Floats:
    """Each row is a list that starts with its owner and is padded with -1. What it lacks ranks just past its end."""
    there, rank_there = _one_way(one, other)
    back, rank_back = _one_way(other, one)
    distance: Floats = (there + back) / np.minimum(rank_there, rank_back)
    return distance


def _one_way(mine: Ints, theirs: Ints) -> tuple[Ints, Ints]:
    """The sum of their ranks of my list as far as its entry for them, and that entry's rank."""
    width = mine.shape[1]
    their_ranks, rank = np.full(mine.shape, width, np.int16), np.full(len(mine), width)
    for place in range(width):
        their_ranks[mine == theirs[:, place, None]] = place
        rank[mine[:, place] == theirs[:, 0]] = place
    return their_ranks.sum(axis=1, where=(mine >= 0) & (np.arange(width) <= rank[:, None])), rank
