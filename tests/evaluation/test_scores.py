import heapq
from itertools import combinations, product

import numpy as np
import pytest

from faceorg.errors import InputError
from faceorg.evaluation.scores import scores
from tests.synthetic import partition


def moves(groups):
    for one, other in combinations(groups, 2):
        yield 1, groups - {one, other} | {one | other}  # adding a lone face and merging cost the same
    for group in groups:
        for face in group if len(group) > 1 else ():
            yield 6, groups - {group} | {group - {face}, frozenset([face])}


def cheapest_ways(start):
    costs, waiting, pushed = {}, [(0, 0, start)], 0
    while waiting:
        cost, _, groups = heapq.heappop(waiting)
        if groups not in costs:
            costs[groups] = cost
            for price, after in moves(groups):
                heapq.heappush(waiting, (cost + price, pushed := pushed + 1, after))
    return costs


def test_cost_is_that_of_the_cheapest_way_between_any_two_partitions_of_five_faces():
    every = {frozenset(partition(labels)): np.array(labels) for labels in product(range(-1, 2), repeat=5)}
    assert len(every) == 52
    for start, labels in every.items():
        for goal, cost in cheapest_ways(start).items():
            assert 5 * scores(every[goal], labels).cost == pytest.approx(cost), (every[goal], labels)


@pytest.mark.parametrize("seed", range(5))
def test_bcubed_and_pairwise_agree_with_counting(seed):
    truth, labels = np.random.default_rng(seed).integers(-1, 4, (2, 40))
    person, group = (((side[:, None] == side) & (side >= 0)) | np.eye(40, dtype=bool) for side in (truth, labels))
    both, found = person & group, scores(truth, labels)
    p, r = ((both.sum(1) / side.sum(1))[truth >= 0].mean() for side in (group, person))
    assert (found.precision, found.recall, found.f) == pytest.approx((p, r, 2 / (1 / p + 1 / r)))
    p, r = (np.triu(both, 1).sum() / np.triu(side, 1).sum() for side in (group, person))
    assert (found.pairwise_precision, found.pairwise_recall) == pytest.approx((p, r))
    assert found.pairwise_f == pytest.approx(2 / (1 / p + 1 / r))


@pytest.mark.parametrize(
    "truth, labels, f", [([-1, -1], [-1, -1], 1), ([0, 0], [-1, -1], 0), ([0, 0, 1, 1], [0, 1, 0, 1], 0)]
)
def test_pairwise_f_is_defined_without_a_right_pair(truth, labels, f):
    assert scores(np.array(truth), np.array(labels)).pairwise_f == f


@pytest.mark.parametrize("truth, labels", [([], []), ([0], [0, 0])])
def test_labels_that_do_not_fit_are_refused(truth, labels):
    with pytest.raises(InputError, match="faces"):
        scores(np.array(truth), np.array(labels))
