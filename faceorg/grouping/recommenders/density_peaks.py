"""The links of density-peak clustering (Chen et al. 2022), found once: one link a face."""

from functools import cached_property

import numpy as np

from faceorg.arrays import Floats, Ints, dots
from faceorg.grouping.groups import Pairs
from faceorg.grouping.neighbours.density import links
from faceorg.grouping.recommenders.base import Recommender


class DensityPeaks(Recommender):
    """The two groups at the ends of the shortest link. The policy takes the place of the threshold τ."""

    _keys: Ints
    _lengths: Floats

    @cached_property
    def _links(self) -> tuple[Ints, Ints, Floats]:
        """Children, parents and lengths, shortest first."""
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
