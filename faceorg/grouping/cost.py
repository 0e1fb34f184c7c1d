"""What each operation costs a person who fixes an album, as timed by He et al. (2018)."""

import numpy as np
from scipy import sparse

from faceorg.arrays import Ints
from faceorg.grouping.groups import Groups, Pairs

ADD = 1
MERGE = 1
REMOVE = 6


def merge_gain(groups: Groups, truth: Ints, pairs: Pairs) -> Ints:
    """How much merging each pair lowers the cost of reaching `truth`: 1 if right, 1 - 7m if it misplaces m faces.

    `truth` numbers the people from 0, with a number of its own for each stranger.
    """
    smaller, larger = (_people_counts(groups, truth, side) for side in pairs)
    misplaced = _commonest(smaller) + _commonest(larger) - _commonest(smaller + larger)
    gain: Ints = MERGE - (REMOVE + ADD) * misplaced
    return gain


def _people_counts(groups: Groups, truth: Ints, which: Ints) -> sparse.csr_matrix:
    distinct, rows = np.unique(which, return_inverse=True)
    people, ends = truth[groups.members(distinct)], np.append(0, np.cumsum(groups.size[distinct]))
    table = sparse.csr_matrix((np.ones(len(people), np.int64), people, ends), (len(distinct), len(truth)))
    table.sum_duplicates()
    return table[rows]


def _commonest(table: sparse.csr_matrix) -> Ints:
    counts: Ints = np.maximum.reduceat(table.data, table.indptr[:-1])
    return counts
