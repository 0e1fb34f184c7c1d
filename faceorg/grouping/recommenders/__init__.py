"""Recommenders choose which pairs of groups the policy is asked about, and in what order."""

from faceorg.grouping.recommenders.base import Recommender
from faceorg.grouping.recommenders.density_peaks import DensityPeaks
from faceorg.grouping.recommenders.gdl import Gdl
from faceorg.grouping.recommenders.hierarchical import Hierarchical
from faceorg.grouping.recommenders.k_means import KMeans
from faceorg.grouping.recommenders.random_order import RandomOrder
from faceorg.grouping.recommenders.rank_order import RankOrder

RECOMMENDERS: dict[str, type[Recommender]] = {
    "hierarchical": Hierarchical,
    "gdl": Gdl,
    "k-means": KMeans,
    "rank-order": RankOrder,
    "density-peaks": DensityPeaks,
    "random": RandomOrder,
}
