"""The cost of each operation by which a user fixes a grouping, in the ratios that He et al. (2018) timed."""

import numpy as np
import scipy  # which loads `sparse` at its first use, after the window has opened

from faceorg.arrays import Ints
from faceorg.grouping.groups import Groups, Pairs

ADD = 1
MERGE = 1
REMOVE = 6


def merge_gain(groups: Groups, truth: Ints, pairs: Pairs) -> Ints:
    """Return how much merging each pair lowers the cost of reaching `truth`.

    The gain is 1 for a right merge, and 1 - 7m for one that misplaces m faces. `truth` has a label per face: it numbers
    the people from 0, and each stranger has a number of their own.
    """
    smaller, larger = (_people_counts(groups, truth, side) for side in pairs)
    misplaced = _commonest(smaller) + _commonest(larger) - _commonest(smaller + larger)
    gain: Ints = MERGE - (REMOVE + ADD) * misplaced
    return gain


def _people_counts(groups: Groups, truth: Ints, which: Ints) -> "scipy.sparse.csr_matrix":
    """Return a groups × people table of how many faces of each true person each group holds."""
    distinct, rows = np.unique(which, return_inverse=True)
    people, ends = truth[groups.members(distinct)], np.append(0, np.cumsum(groups.size[distinct]))
    table = scipy.sparse.csr_matrix((np.ones(len(people), np.int64), people, ends), (len(distinct), len(truth)))
    table.sum_duplicates()
    return table[rows]


def _commonest(table: "scipy.sparse.csr_matrix") -> Ints:
    """Return the largest count in each row."""
    counts: Ints = np.maximum.reduceat(table.data, table.indptr[:-1])
    return counts
