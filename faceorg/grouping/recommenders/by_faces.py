"""These recommenders rank pairs of groups by the links between their faces."""

from functools import cached_property

import numpy as np
import scipy  # which loads `sparse` at its first use, after the window has opened

from faceorg.arrays import Floats, Ints, dots
from faceorg.grouping.groups import Pairs
from faceorg.grouping.neighbours.density import links
from faceorg.grouping.recommenders.base import Recommender

_SCALE_NEIGHBOURS = 3


class Gdl(Recommender):
    """Offer the pair with the highest graph degree linkage (Zhang et al.

    2012). Near groups with no linkage come last, nearest first. A round takes O(N·k) time and memory.
    """

    _affinity: "scipy.sparse.csr_array"

    @cached_property
    def _weights(self) -> "scipy.sparse.csr_array":
        return edge_weights(*self.state.graph.of(np.arange(len(self.state.groups.label))))

    def candidates(self) -> tuple[Pairs, Floats]:
        groups, active = self.state.groups, self.state.active
        self._affinity = affinities(self._weights, groups.label)
        one, other = self._affinity.nonzero()
        linked = groups.pairs(one, other).only((one < other) & (active[one] | active[other]))
        # A face on no other face's list has no affinity with any group, and would stay alone for ever.
        near, similarity = super().candidates()
        return Pairs(*np.hstack([linked, near])), np.append(dots(groups.centroid, *linked), similarity)

    def closeness(self, pairs: Pairs, similarity: Floats) -> Floats:
        affinity = self._affinity[pairs.smaller, pairs.larger]
        return np.where(affinity > 0, affinity, similarity - 2)


def edge_weights(near: Ints, similarity: Floats) -> "scipy.sparse.csr_array":
    """Return the N × N weights W of the neighbour graph.

    Each is exp(-d² / σ²), where σ² is the mean d² to the three nearest faces.
    """
    squared = np.maximum(1 - similarity.astype(np.float64), 0)
    row, column = np.nonzero(near >= 0)
    nearest = squared[row, column][column < _SCALE_NEIGHBOURS]
    scale = max(nearest.mean() if len(nearest) else 0, 1e-6)
    return scipy.sparse.csr_array(
        (np.exp(-squared[row, column] / scale), (row, near[row, column])), (len(near), len(near))
    )


def affinities(weights: "scipy.sparse.csr_array", label: Ints) -> "scipy.sparse.csr_array":
    """Return slots × slots affinities: A(a→b) + A(b→a), where A(a→b) = 1ᵀ W[a,b] W[b,a] 1 / |a|²."""
    count = len(label)
    member = scipy.sparse.csr_array((np.ones(count), label, np.arange(count + 1)), (count, count))
    # Faces × slots: the weight that reaches the face from the group, times the weight that goes back.
    both_ways = (weights.T @ member).multiply(weights @ member)
    directed = (member.T @ both_ways).tocsr()
    directed.data /= np.bincount(label)[directed.indices] ** 2
    total = (directed + directed.T).tocsr()
    total.sort_indices()
    return total


class DensityPeaks(Recommender):
    """Offer the two groups at the ends of the shortest density-peak link (Chen et al.

    2022). Each face has one link, which is found once. The policy takes the place of the threshold τ.
    """

    _keys: Ints
    _lengths: Floats

    @cached_property
    def _links(self) -> tuple[Ints, Ints, Floats]:
        """The links' children, parents and lengths, shortest first."""
        parent, length = links(self.state.groups.faces)
        child = np.argsort(length, kind="stable")[: np.isfinite(length).sum()]
        return child, parent[child], length[child]

    def candidates(self) -> tuple[Pairs, Floats]:
        groups, active = self.state.groups, self.state.active
        child, parent, length = self._links
        pairs = groups.pairs(groups.label[child], groups.label[parent])
        crossing = np.flatnonzero((pairs.smaller != pairs.larger) & (active[pairs.smaller] | active[pairs.larger]))
        self._keys, shortest = np.unique(self._key(pairs.only(crossing)), return_index=True)
        pairs, self._lengths = pairs.only(crossing[shortest]), length[crossing[shortest]]
        return pairs, dots(groups.centroid, *pairs)

    def closeness(self, pairs: Pairs, similarity: Floats) -> Floats:
        return -self._lengths[np.searchsorted(self._keys, self._key(pairs))]

    def _key(self, pairs: Pairs) -> Ints:
        return pairs.smaller * len(self.state.groups.label) + pairs.larger
