"""The two baselines of He et al. (2018) that need training: an SVM that is fitted once, and a Siamese network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from faceorg.arrays import Bools, Floats, Ints, dense, unit
from faceorg.evaluation.baselines import nearest
from faceorg.grouping.cost import merge_gain
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.features.paper import paper_features
from faceorg.grouping.groups import Groups
from faceorg.grouping.policies.paper import PaperPolicy
from faceorg.learning.fitting import fit_svm

_PAIRS = 6000
_WIDTHS = (256, 64, 64)
_MARGIN = 1.3  # outputs have length 1, so this is a little under a right angle
_PUSH = 100  # how much more pairs of different people weigh in all; at 1, the outputs collapse to a few dimensions
_PEOPLE, _RATE = 64, 2e-3


def fit_once(policy: PaperPolicy, face_sets: Sequence[FaceSet], seed: int = 0) -> PaperPolicy:
    """Fit the paper's SVM once, on sampled pairs of groups. Comparing with it shows what imitation adds."""
    random = np.random.default_rng(seed)
    sampled = [_sampled_pairs(policy, face_set, random) for face_set in face_sets]
    features, merge = (np.concatenate(column) for column in zip(*sampled, strict=True))
    rows = random.permutation(len(merge))[:_PAIRS]
    return replace(policy, svm=fit_svm(features[rows], merge[rows], np.ones(len(rows))))


def _sampled_pairs(policy: PaperPolicy, face_set: FaceSet, random: np.random.Generator) -> tuple[Floats, Bools]:
    """Cut each person into random pieces, and pair each piece with one of the three nearest.

    Pairs drawn from the whole face set would nearly all be easy refusals, and would make the baseline a straw man.
    """
    truth = dense(face_set.person)
    pieces = np.ceil(np.bincount(truth) ** random.uniform(0.3, 1.5, truth.max() + 1)).astype(np.int64)
    groups = Groups(policy.prepare(face_set), dense(random.integers(pieces[truth]) * len(face_set) + truth))
    alive = groups.alive()
    if len(alive) < 2:
        return policy.svm.support[:0], np.empty(0, bool)
    near = nearest(groups.centroid[alive], 3)[1]
    pairs = groups.pairs(alive, alive[near[np.arange(len(near)), random.integers(near.shape[1], size=len(near))]])
    return paper_features(groups, pairs, policy.settings.sample), merge_gain(groups, truth, pairs) > 0


def with_thresholds(policy: PaperPolicy, face_set: FaceSet, thresholds: Floats) -> Iterator[Ints]:
    """Merge where the SVM's decision value is above each threshold."""
    for threshold in thresholds:
        yield Episode(replace(policy, svm=replace(policy.svm, bias=policy.svm.bias - threshold)), face_set).run()


@dataclass(frozen=True, eq=False)
class Siamese:
    """This 256-64-64 network maps embeddings, and is trained with the contrastive loss (Hadsell et al. 2006)."""

    layers: list[Floats]
    """Each is (inputs + 1) × outputs; the last row is the bias. ReLU follows all but the last."""

    def __call__(self, vectors: Floats) -> Floats:
        return unit(self._activations(vectors)[-1])

    def loss(self, vectors: Floats, same: Bools) -> tuple[float, list[Floats]]:
        """Return the contrastive loss over every pair of rows, and its gradient for each layer."""
        *inputs, output = self._activations(vectors)
        length = np.linalg.norm(output, axis=1, keepdims=True) + 1e-12
        points, others = output / length, ~np.eye(len(same), dtype=bool)
        distance = np.sqrt(np.maximum(2 - 2 * points @ points.T, 1e-6))
        excess = np.where(same, distance, np.minimum(distance - _MARGIN, 0)) * others
        weight = np.where(same, 1 / max((same & others).sum(), 1), _PUSH / max((~same).sum(), 1))
        back = (-4 * weight * excess / distance).astype(points.dtype) @ points
        back = (back - points * (back * points).sum(axis=1, keepdims=True)) / length
        gradients = []
        for layer, seen in zip(self.layers[::-1], inputs[::-1], strict=True):
            gradients.append(np.vstack([seen.T @ back, back.sum(axis=0)]))
            back = back @ layer[:-1].T * (seen > 0)
        return float((weight * excess**2).sum()), gradients[::-1]

    def _activations(self, vectors: Floats) -> list[Floats]:
        values = [vectors]
        for layer in self.layers:
            summed = values[-1] @ layer[:-1] + layer[-1]
            values.append(summed if layer is self.layers[-1] else np.maximum(summed, 0))
        return values


def fit_siamese(vectors: Floats, person: Ints, seed: int = 0) -> Siamese:
    """Train with Adam, on batches that hold two faces each of some people. `person` numbers the people from 0."""
    random = np.random.default_rng(seed)
    shapes = pairwise((vectors.shape[1], *_WIDTHS))
    net = Siamese([random.normal(0, 0.5 / np.sqrt(wide), (wide + 1, out)).astype(np.float32) for wide, out in shapes])
    means, squares = ([np.zeros_like(layer) for layer in net.layers] for _ in range(2))
    order, sizes = np.argsort(person, kind="stable"), np.bincount(person)
    starts, steps = np.cumsum(sizes) - sizes, min(2000, 100 + len(vectors) // 5)
    for step in range(1, steps + 1):
        who = np.repeat(random.permutation(np.flatnonzero(sizes > 1))[:_PEOPLE], 2)
        _, gradients = net.loss(vectors[order[starts[who] + random.integers(sizes[who])]], who[:, None] == who)
        rate = _RATE * (1 - step / steps) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for layer, gradient, mean, square in zip(net.layers, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.001 * (gradient**2 + 1e-20 - square)
            layer -= rate * mean / (np.sqrt(square) + 1e-8)
    return net
