"""Agglomerative clustering's order: the best recommender in He et al. (2018)."""

from faceorg.arrays import Floats
from faceorg.grouping.groups import Pairs
from faceorg.grouping.recommenders.base import Recommender


class Hierarchical(Recommender):
    """The nearest pair of groups, by the cosine of their centroids."""

    def closeness(self, pairs: Pairs, similarity: Floats) -> Floats:
        return similarity
