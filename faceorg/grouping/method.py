"""The settings of an episode. A policy is trained under one method, and carries it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    recommender: str = "hierarchical"
    limit: float = 0.3
    """The distance limit, as the least cosine between the centroids of a pair."""
    neighbours: int = 10
    """The length of a group's list of neighbours."""
    reach: int = 3
    """How many of those a group may be offered."""
    round_share: float = 0.3
    """The share of the waiting groups that a round offers; 0 for rounds of one pair."""
    growth: float = 1.2
    """A group counts as changed, and is offered its neighbours again, once it has grown by more than this factor."""
    sample: int = 16
    """The most faces that stand for a group; 0 for all of them."""
    second_looks: int = 0
    """How many times, when no pair is left, doubtful faces are taken out of their groups and offered again."""
    doubt: float = 0.55
    """A face is doubtful if its cosine with the rest of its group is below this."""
