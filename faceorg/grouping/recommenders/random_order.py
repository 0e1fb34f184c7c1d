"""The control in He et al. (2018), which shows what the order of the pairs is worth."""

import numpy as np

from faceorg.arrays import Floats
from faceorg.grouping.groups import Pairs
from faceorg.grouping.recommenders.base import Recommender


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
