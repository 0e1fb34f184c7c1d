"""Recommenders choose which pairs of groups the policy is asked about, and in what order."""

from faceorg.grouping.recommenders.base import Recommender
from faceorg.grouping.recommenders.hierarchical import Hierarchical

RECOMMENDERS: dict[str, type[Recommender]] = {"hierarchical": Hierarchical}
