from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from faceorg.arrays import dense
from faceorg.evaluation.scores import scores
from faceorg.grouping.cost import merge_gain
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.features.paper import paper_features
from faceorg.grouping.groups import Groups

SIZES = [1, 1, 2, 3, 5, 6, 17, 40]


def some_groups(seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(SIZES)), SIZES))
    count = len(labels)
    faces = replace(PreparedFaces.plain(FaceSet.of(random.normal(size=(count, 8)))), quality=random.random(count))
    groups = Groups(faces, labels)
    return groups, groups.pairs(*np.array(list(combinations(range(len(SIZES)), 2))).T)


def as_the_paper_says(groups, one, other):
    vectors, quality = groups.faces.vectors, groups.faces.quality
    a, b = np.flatnonzero(groups.label == one), np.flatnonzero(groups.label == other)

    def distance(i, j):
        return np.arccos(np.clip(vectors[i] @ vectors[j], -1, 1)) / np.pi

    def five(values):
        return (values + values[-1:] * 5)[:5]

    between = [five(sorted(np.median([distance(i, j) for j in y]) for i in x)) for x, y in ((a, b), (b, a))]
    within = [np.median([distance(i, j) for i, j in combinations(x, 2)] or [0]) for x in (a, b)]
    return np.concatenate([*between, within, *(five(sorted(quality[x], reverse=True)) for x in (a, b))])


@pytest.mark.parametrize("seed", range(3))
def test_the_22_features_match_the_slow_obvious_version(seed):
    groups, pairs = some_groups(seed)
    expected = [as_the_paper_says(groups, *pair) for pair in zip(*pairs, strict=True)]
    assert np.shape(expected) == (28, 22)
    np.testing.assert_allclose(paper_features(groups, pairs, sample=0), expected, atol=1e-5)


def test_sampling_changes_only_the_distances_of_big_groups():
    groups, pairs = some_groups(0)
    same = np.isclose(paper_features(groups, pairs, sample=16), paper_features(groups, pairs, sample=0), atol=1e-6)
    assert same[groups.size[pairs.larger] <= 16].all()
    assert same[:, 12:].all()
    assert not same.all()


@pytest.mark.parametrize("seed", range(3))
def test_the_gain_of_a_merge_is_the_fall_in_cost(seed):
    groups, pairs = some_groups(seed)
    random = np.random.default_rng(seed)
    truth = np.where(
        random.random(len(groups.label)) < 0.7, groups.label % 2, random.integers(-1, 3, len(groups.label))
    )
    before = scores(truth, groups.label).cost
    after = [scores(truth, np.where(groups.label == g, h, groups.label)).cost for g, h in zip(*pairs, strict=True)]
    np.testing.assert_allclose(merge_gain(groups, dense(truth), pairs), (before - np.array(after)) * len(truth))
