"""Rank-order distance (Zhu et al. 2011) on each group's list of its k nearest groups: O(k²) time a pair."""

import numpy as np

from faceorg.arrays import Floats, Ints
from faceorg.grouping.groups import Pairs
from faceorg.grouping.recommenders.base import Recommender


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
