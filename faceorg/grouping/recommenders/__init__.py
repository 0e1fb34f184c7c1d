"""Recommenders choose which pairs of groups the policy is asked about, and in what order."""

from faceorg.grouping.recommenders.base import Recommender
from faceorg.grouping.recommenders.by_faces import DensityPeaks, Gdl
from faceorg.grouping.recommenders.by_groups import Hierarchical, KMeans, RandomOrder, RankOrder

RECOMMENDERS: dict[str, type[Recommender]] = {
    "hierarchical": Hierarchical,
    "gdl": Gdl,
    "k-means": KMeans,
    "rank-order": RankOrder,
    "density-peaks": DensityPeaks,
    "random": RandomOrder,
}
