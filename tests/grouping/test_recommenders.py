"""What every recommender promises, then each one against a slow, obvious version."""

from itertools import combinations

import numpy as np
import pytest

from faceorg.grouping.constraints import Constraints
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.neighbours.density import links
from faceorg.grouping.recommenders import RECOMMENDERS
from faceorg.grouping.recommenders.by_faces import affinities, edge_weights
from faceorg.grouping.recommenders.by_groups import rank_order_distance
from faceorg.grouping.state import EpisodeSettings, State
from tests import synthetic

every = pytest.mark.parametrize("name", RECOMMENDERS)
both_paces = pytest.mark.parametrize("share", [0, 0.3], ids=["one-pair", "rounds"])
seeds = pytest.mark.parametrize("seed", range(3))


def start(name, face_set, constraints=None, **settings):
    state = State(PreparedFaces.plain(face_set), EpisodeSettings(recommender=name, **settings), constraints)
    return state, RECOMMENDERS[name](state)


def rounds(recommender):
    while len((pairs := recommender.offer()).smaller):
        yield pairs


def merge_all(state, recommender):
    for pairs in rounds(recommender):
        state.settle(pairs, np.ones(len(pairs.smaller), bool))
    return state.groups.label


def by_chance(state, recommender, seed=0):
    """Yields each round, then merges about half of it."""
    random = np.random.default_rng(seed)
    for pairs in rounds(recommender):
        yield pairs
        state.settle(pairs, random.random(len(pairs.smaller)) < 0.5)


def test_the_six_have_their_names():
    assert [*RECOMMENDERS] == ["hierarchical", "gdl", "k-means", "rank-order", "density-peaks", "random"]


@every
@both_paces
@pytest.mark.parametrize("sizes, strangers", [([1], 0), ([2], 0), ([], 2), ([40], 0), ([25, 9, 3, 2], 5)])
def test_the_pairs_offered_suffice_to_find_clear_people(name, share, sizes, strangers):
    face_set = synthetic.face_set(sizes, strangers)
    labels = merge_all(*start(name, face_set, round_share=share, limit=0.45))
    assert synthetic.partition(labels) == synthetic.partition(face_set.person)


@every
def test_exact_duplicates_end_in_one_group(name):
    assert len({*merge_all(*start(name, FaceSet.of(np.ones((50, 4)))))}) == 1


@every
@both_paces
def test_a_round_is_new_pairs_within_the_limit_that_can_be_decided_together(name, share):
    state, recommender = start(name, synthetic.face_set([15, 10, 10], 5, noise=1.2), round_share=share, limit=0.35)
    groups, seen = state.groups, []
    for pairs in by_chance(state, recommender):
        smaller, larger = pairs
        np.testing.assert_array_equal(pairs, recommender.offer())
        assert len({*smaller}) == len(smaller) and not {*smaller} & {*larger}
        assert share or len(smaller) == 1
        assert (groups.size[smaller] > 0).all() and (groups.size[smaller] <= groups.size[larger]).all()
        assert ((groups.centroid[smaller] * groups.centroid[larger]).sum(1) > 0.35 - 1e-6).all()
        seen += [frozenset(frozenset(groups.members(slot[None])) for slot in pair) for pair in zip(*pairs, strict=True)]
    assert len(seen) == len({*seen}) > 20


@every
def test_the_same_answers_bring_the_same_rounds(name):
    face_set = synthetic.face_set([20] * 4, 10, noise=1.2)
    one, other = ([np.array(pairs).tolist() for pairs in by_chance(*start(name, face_set))] for _ in range(2))
    assert one == other != []


@every
@both_paces
def test_only_new_faces_are_offered_and_never_against_the_user(name, share):
    face_set = synthetic.face_set([12, 12, 6])
    person = np.array([0] * 4 + [1] * 4 + [-1] * 4 + [2] * 8 + [-1] * 4 + [3] * 3 + [4] * 3)
    user_edited = (person == 0) | (person == 1)
    rules = Constraints(person, user_edited, user_edited, person < 0, np.array([[8, 0], [8, 1]]))
    labels = merge_all(*start(name, face_set, rules, round_share=share, limit=0.45))
    assert len({*labels[[0, 4, 8]]}) == 3
    assert len({*labels[12:24]}) == 1
    assert labels[24] != labels[27]


@every
@both_paces
def test_released_faces_are_offered_again(name, share):
    face_set = synthetic.face_set([14, 9])
    state, recommender = start(name, face_set, round_share=share, limit=0.45)
    merge_all(state, recommender)
    state.release(np.array([0, 5, 20]))
    assert len(state.groups.alive()) == 5
    assert synthetic.partition(merge_all(state, recommender)) == synthetic.partition(face_set.person)


@every
def test_the_candidates_grow_with_the_faces_not_their_square(name):
    state, recommender = start(name, synthetic.face_set([600]))
    recommender.offer()
    assert 0 < len(recommender.candidates()[1]) <= 600 * state.settings.neighbours


def slow_affinity(vectors, label, k):
    squared = ((vectors[:, None] - vectors).astype(float) ** 2).sum(2)
    rank = squared.argsort(1).argsort(1)
    weights = np.exp(-squared / squared[(rank > 0) & (rank <= 3)].mean()) * ((rank > 0) & (rank <= k))

    def directed(a, b):
        return (weights[label == a][:, label == b] @ weights[label == b][:, label == a]).sum() / (label == a).sum() ** 2

    return {(a, b): directed(a, b) + directed(b, a) for a, b in combinations(np.unique(label), 2)}


@seeds
def test_gdl_offers_the_highest_affinity(seed):
    face_set = synthetic.face_set([9, 7, 4], 2, noise=1, seed=seed)
    state, recommender = start("gdl", face_set, round_share=0, limit=-1, neighbours=5)
    weights = edge_weights(*state.graph.of(np.arange(len(face_set))))
    for pairs in rounds(recommender):
        slow, fast = (
            slow_affinity(state.groups.faces.vectors, state.groups.label, 5),
            affinities(weights, state.groups.label),
        )
        np.testing.assert_allclose(fast.toarray()[*np.transpose([*slow])], [*slow.values()], 1e-4)
        assert slow[min(pairs)[0], max(pairs)[0]] == pytest.approx(max(slow.values()), 1e-4)
        state.settle(pairs, np.ones(1, bool))
    assert len(state.groups.alive()) == 1


def slow_rank_order(one, other, width):
    def rank(entries, entry):
        return entries.index(entry) if entry in entries else width

    def one_way(mine, theirs):
        return sum(rank(theirs, entry) for entry in mine[: rank(mine, theirs[0]) + 1])

    return (one_way(one, other) + one_way(other, one)) / min(rank(one, other[0]), rank(other, one[0]))


def test_rank_order_distance_by_hand():
    # a ranks b 3rd, and b ranks a, c, d, b at 5, 2, 4, 0.
    # b ranks a 5th, and a ranks b, e, c, f, d, a at 3, 4, 1, 5, 2, 0.
    a, b, c, d, e, f = range(6)
    assert rank_order_distance(np.array([[a, c, d, b, e, f]]), np.array([[b, e, c, f, d, a]])) == (11 + 15) / 3


@seeds
@pytest.mark.parametrize("k", [4, 30])
def test_rank_order_offers_the_best_agreement_first(seed, k):
    face_set = synthetic.face_set([9, 7, 4], 2, noise=1, seed=seed)
    state, recommender = start("rank-order", face_set, round_share=0, limit=-1, neighbours=k, reach=k)
    cosines = state.groups.centroid @ state.groups.centroid.T
    lists = np.argsort(-cosines)[:, : k + 1].tolist()
    listed = [(a, b) for a, b in combinations(range(len(face_set)), 2) if b in lists[a] or a in lists[b]]
    listed.sort(key=lambda pair: (slow_rank_order(lists[pair[0]], lists[pair[1]], k + 1), -cosines[pair]))
    assert refuse_all(state, recommender) == listed


def refuse_all(state, recommender):
    """The pairs of slots, in the order offered."""
    offered = []
    for pairs in rounds(recommender):
        offered.append((min(pairs)[0], max(pairs)[0]))
        state.settle(pairs, np.zeros(1, bool))
    return offered


@seeds
def test_density_peaks_offers_the_links_shortest_first(seed):
    state, recommender = start("density-peaks", synthetic.face_set([12, 8], seed=seed), round_share=0, limit=-1)
    parent, length = links(state.groups.faces)
    slots = state.groups.label
    expected = [tuple(sorted(slots[[face, parent[face]]])) for face in np.argsort(length)[:-1]]
    assert refuse_all(state, recommender) == expected


def test_k_means_offers_pairs_of_one_cell_nearest_first():
    face_set = synthetic.face_set([25], noise=1)
    state, recommender = start("k-means", face_set, round_share=0, neighbours=24, reach=24, limit=-1)
    offered, cell, centroid = refuse_all(state, recommender), recommender.cell, state.groups.centroid
    shared = [(a, b) for a, b in combinations(range(25), 2) if cell[a] == cell[b]]
    assert len({*cell}) == 5
    assert offered == sorted(shared, key=lambda pair: -centroid[pair[0]] @ centroid[pair[1]])


def test_random_offers_every_pair_within_the_limit_in_no_order():
    state, recommender = start("random", synthetic.face_set([10, 8]), round_share=0)
    offered, cosines = refuse_all(state, recommender), state.groups.centroid @ state.groups.centroid.T
    assert sorted(offered) == [pair for pair in combinations(range(18), 2) if cosines[pair] >= state.settings.limit]
    assert abs(np.corrcoef(range(len(offered)), [cosines[pair] for pair in offered])[0, 1]) < 0.4
