"""Train the default policy on a bank, by imitation with data aggregation (Ross et al. 2011).

The first face sets are played with the right actions. Later ones are played by the policy so far, so that it learns the
states that its own mistakes lead to. Every decision is kept, with its right action.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from faceorg.arrays import Floats, dense, sigmoid
from faceorg.errors import InputError
from faceorg.grouping.classifiers.examples import Examples
from faceorg.grouping.classifiers.predictors import Perceptron, Svm
from faceorg.grouping.cost import merge_gain
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.features.evidence import evidence
from faceorg.grouping.groups import Pairs
from faceorg.grouping.policies.base import Policy
from faceorg.grouping.policies.default import DefaultPolicy, perceptron_margins, stakes, svm_inputs
from faceorg.grouping.state import EpisodeSettings, State
from faceorg.learning.bank import Bank
from faceorg.learning.fitting import PerceptronShape, fit_perceptron, fit_svm
from faceorg.learning.networks import NetworkMix, fit_calibrator
from faceorg.learning.paper import arbitrary_svm
from faceorg.learning.projections import fit_projection
from faceorg.learning.simulate import Simulator
from faceorg.progress import Progress, silent

ALBUMS = 1200
SETTINGS = EpisodeSettings(limit=0.22, reach=2, rechecks=1, recheck_below=0.62)
_PASSES = (0.05, 0.25, 0.7)  # each one's share of the face sets
_FOLDS = 3
_ROTATE_EVERY = 23
_THRONG_EVERY = 45
_CAUTION = 0.25
_SPREAD_LIMIT = 0.18  # set after imitation, like the caution
_RECHECK_BELOW = 0.8  # more than in training, where the easy rechecks would crowd out the hard decisions
_SVM_EXAMPLES = 3000


class _Observer(Policy):
    """This policy only computes the features. The trainer makes the decisions."""

    def prepare(self, face_set: FaceSet) -> PreparedFaces:
        return PreparedFaces.plain(face_set)

    def features(self, state: State, pairs: Pairs) -> Floats:
        return evidence(state, pairs)

    def margins(self, features: Floats) -> Floats:
        return self.svm.decision(features)


_OBSERVER = _Observer("", SETTINGS, arbitrary_svm(1))

Source = Callable[[int], Iterator[tuple[PreparedFaces, FaceSet]]]
"""A source yields the given number of simulated face sets, each both prepared and raw."""


def train_for_network(bank: Bank, albums: int = ALBUMS, seed: int = 0, progress: Progress = silent) -> DefaultPolicy:
    """Train a policy for the bank's own network, on `albums` simulated face sets."""
    _require_people(bank)
    # A projection works too well on the people that it was fitted on, so each fold uses one fitted on the others.
    fold = bank.folds(_FOLDS)
    parts = [(Simulator(bank[fold == k], seed + k), fit_projection(bank[fold != k])) for k in range(_FOLDS)]

    def source(count: int) -> Iterator[tuple[PreparedFaces, FaceSet]]:
        for simulator, projection in parts:
            for number, face_set in enumerate(simulator.face_sets(-(-count // _FOLDS), sparse=True), 1):
                yield (
                    projection.faces(simulator.rotated(face_set) if number % _ROTATE_EVERY == 0 else face_set),
                    face_set,
                )
                if number % _THRONG_EVERY == 0:
                    throng = simulator.face_set("throng")
                    yield projection.faces(simulator.rotated(throng) if number // _THRONG_EVERY % 2 else throng), throng

    perceptron, examples = _imitate(source, albums, progress)
    svm = refit(perceptron, examples)
    return DefaultPolicy(
        bank.face_set.model,
        replace(SETTINGS, recheck_below=_RECHECK_BELOW),
        svm,
        perceptron,
        examples,
        fit_projection(bank),
        caution=_CAUTION,
    )


def train_for_any(
    banks: Sequence[Bank], albums: int = ALBUMS, seed: int = 0, progress: Progress = silent
) -> DefaultPolicy:
    """Train a policy that adapts to any network, on `albums` face sets simulated from a bank for each network."""
    for bank in banks:
        _require_people(bank)
    mix = NetworkMix(banks, seed)
    progress("Learning to calibrate networks", 0, 0)
    calibrator = fit_calibrator(max(banks, key=lambda bank: len(bank.face_set)), mix.face_sets(3 * albums))

    def source(count: int) -> Iterator[tuple[PreparedFaces, FaceSet]]:
        return ((calibrator.faces(face_set), face_set) for face_set, _ in mix.face_sets(count))

    perceptron, examples = _imitate(source, albums, progress)
    limited = replace(calibrator, spread_limit=_SPREAD_LIMIT)
    return DefaultPolicy("", SETTINGS, refit(perceptron, examples), perceptron, examples, calibrator=limited)


def refit(perceptron: Perceptron, examples: Examples, like: Svm | None = None) -> Svm:
    """Fit the SVM to these examples. With `like`, keep that SVM's kernel."""
    features = examples.features[:, : len(perceptron.low)]  # the SVM does not see the evidence from dates
    inputs = svm_inputs(perceptron_margins(perceptron, features), features)
    emphasis = np.append(np.sqrt(inputs.shape[1]) * 0.6, np.ones(inputs.shape[1] - 1))  # most on the perceptron
    return fit_svm(inputs, examples.merge, examples.weight, penalty=0.1, gamma=0.3, emphasis=emphasis, like=like)


def _require_people(bank: Bank) -> None:
    if (count := int((np.bincount(dense(bank.face_set.person)) > 1).sum())) < 4 * _FOLDS:
        raise InputError(f"it needs at least {4 * _FOLDS} people with several faces each, and there are {count}")


def _imitate(source: Source, albums: int, progress: Progress) -> tuple[Perceptron, Examples]:
    played: list[Examples] = []
    perceptron = None
    for number, share in enumerate(_PASSES, 1):
        for done, (faces, face_set) in enumerate(source(max(round(share * albums), 3)), 1):
            played += _play(perceptron, faces, face_set)
            progress(f"Imitating, pass {number} of {len(_PASSES)}", done, 0)
        played = [seen := Examples.joined(played)]
        if seen.merge.all() or not seen.merge.any():
            raise InputError("no two of its people look at all alike, so there is no hard decision to learn from")
        shape = PerceptronShape(members=4, epochs=12) if share == _PASSES[-1] else PerceptronShape()
        perceptron = fit_perceptron(seen.features, seen.merge, shape, seen.weight)
    assert perceptron
    return perceptron, _close_calls(perceptron, seen)


def _play(perceptron: Perceptron | None, faces: PreparedFaces, face_set: FaceSet) -> Iterator[Examples]:
    """Play one episode, and yield each round's examples. With no perceptron yet, play the right actions."""
    episode, truth = Episode(_OBSERVER, faces), dense(face_set.person)
    for offered in episode.rounds():
        right = merge_gain(episode.state.groups, truth, offered.pairs) > 0
        yield Examples(offered.features, right, np.ones(len(right), np.float32))
        episode.settle(offered, right if perceptron is None else perceptron_margins(perceptron, offered.features) > 0)


def _close_calls(perceptron: Perceptron, seen: Examples) -> Examples:
    """Sample examples for the SVM, mostly from borderline decisions, weighted by what a mistake costs."""
    closeness: Floats = sigmoid(2 - np.abs(perceptron_margins(perceptron, seen.features))).astype(np.float64) + 0.01
    cost = np.where(seen.merge, 1, stakes(seen.features))
    # Costly examples are drawn more often and weighed less, which leaves the same balance with less noise.
    odds = closeness * np.sqrt(cost)
    rows = np.random.default_rng(0).choice(len(seen), min(len(seen), _SVM_EXAMPLES), replace=False, p=odds / odds.sum())
    return replace(seen, weight=np.sqrt(cost).astype(np.float32))[rows]
