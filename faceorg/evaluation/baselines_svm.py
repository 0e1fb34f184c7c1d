"""The baseline that shows what imitation adds: the same SVM and features, fitted once on sampled pairs of groups."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from faceorg.arrays import Bools, Floats, Ints, dense
from faceorg.evaluation.baselines import nearest
from faceorg.grouping.cost import merge_gain
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.features.paper import paper_features
from faceorg.grouping.groups import Groups
from faceorg.grouping.policies.paper import PaperPolicy
from faceorg.learning.fitting import fit_svm

_PAIRS = 6000


def fit_once(policy: PaperPolicy, albums: Sequence[FaceSet], seed: int = 0) -> PaperPolicy:
    random = np.random.default_rng(seed)
    sampled = [_sampled_pairs(policy, album, random) for album in albums]
    features, merge = (np.concatenate(column) for column in zip(*sampled, strict=True))
    rows = random.permutation(len(merge))[:_PAIRS]
    return replace(policy, svm=fit_svm(features[rows], merge[rows], np.ones(len(rows))))


def _sampled_pairs(policy: PaperPolicy, album: FaceSet, random: np.random.Generator) -> tuple[Floats, Bools]:
    """Cut each person into random pieces, and pair each piece with one of the three nearest.

    Pairs drawn from the whole album would nearly all be easy refusals, and would make the baseline a straw man.
    """
    truth = dense(album.person)
    pieces = np.ceil(np.bincount(truth) ** random.uniform(0.3, 1.5, truth.max() + 1)).astype(np.int64)
    groups = Groups(policy.prepare(album), dense(random.integers(pieces[truth]) * len(album) + truth))
    alive = groups.alive()
    if len(alive) < 2:
        return policy.svm.support[:0], np.empty(0, bool)
    near = nearest(groups.centroid[alive], 3)[1]
    pairs = groups.pairs(alive, alive[near[np.arange(len(near)), random.integers(near.shape[1], size=len(near))]])
    return paper_features(groups, pairs, policy.method.sample), merge_gain(groups, truth, pairs) > 0


def with_thresholds(policy: PaperPolicy, album: FaceSet, thresholds: Floats) -> Iterator[Ints]:
    """Merge where the SVM's decision value is above each threshold."""
    for threshold in thresholds:
        yield Episode(replace(policy, svm=replace(policy.svm, bias=policy.svm.bias - threshold)), album).run()
