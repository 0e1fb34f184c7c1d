"""Pairs from within the cells of a spherical k-means. With √N cells, drawing them takes O(N·√N) time."""

from math import isqrt

import faiss
import numpy as np

from faceorg.arrays import Floats, Ints
from faceorg.grouping.groups import Pairs
from faceorg.grouping.recommenders.base import Recommender
from faceorg.grouping.state import State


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
        row, column = np.nonzero(shared & (shared.cumsum(axis=1) <= state.method.reach))
        return state.groups.pairs(active[row], near[row, column]), similarity[row, column]

    def closeness(self, pairs: Pairs, similarity: Floats) -> Floats:
        return similarity


def _cells(vectors: Floats) -> Ints:
    options = {"min_points_per_centroid": 1, "max_points_per_centroid": 64}
    means = faiss.Kmeans(vectors.shape[1], isqrt(len(vectors)), niter=10, spherical=True, seed=0, **options)
    means.train(vectors)
    cells: Ints = means.assign(vectors)[1]
    return cells
