"""Train the two parts that use dates: the age model, and the correction that dates make to a policy's log odds."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from faceorg.arrays import Floats, Ints, dense, running_total, unit
from faceorg.grouping.births import maturity
from faceorg.grouping.calibration.ages import AgeModel
from faceorg.grouping.classifiers.examples import Examples
from faceorg.grouping.classifiers.predictors import Perceptron
from faceorg.grouping.constraints import Constraints
from faceorg.grouping.cost import merge_gain
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.features.dates import KINDS, NAMES, date_evidence
from faceorg.grouping.policies.default import DefaultPolicy
from faceorg.learning.bank import RUINED, Bank
from faceorg.learning.fitting import PerceptronShape, fit_perceptron

_AGE_SHAPE = PerceptronShape((64, 32), members=3, epochs=8, decay=7)
_DATES_SHAPE = PerceptronShape((48, 24), members=3, epochs=8, decay=0.3)
_FACES_OF_A_PERSON = 25
_SETTLED = 7  # log odds beyond which few decisions are kept


class Trial(NamedTuple):
    """A trial is an episode's start, with each face's true person."""

    faces: PreparedFaces
    constraints: Constraints
    person: Ints


def fit_ages(bank: Bank, age: Floats, apparent_age: Floats) -> AgeModel:
    """Fit the age model to each face's true age in whole years or, where that is NaN, its model-labelled one.

    A regression pulls its estimates towards the middle, and would make every baby two years old. So its output is
    stretched until, on held-out people, it is right on average at each true age.
    """
    directions, true = unit(bank.face_set.embedding), ~np.isnan(age) & (bank.damage < RUINED)
    wanted, person = maturity(np.where(true, age + 0.5, apparent_age)), dense(bank.face_set.person)
    usable = (bank.damage < RUINED) & (running_total(person, np.ones_like(person)) < _FACES_OF_A_PERSON)
    repeats = usable * (1 + 2 * (apparent_age < 16) + 4 * true)  # children and true ages are scarce

    def fit(counts: Ints) -> Perceptron:
        rows = np.repeat(np.arange(len(counts)), counts)
        return fit_perceptron(directions[rows], wanted[rows], _AGE_SHAPE)

    fold, held_out = bank.folds(3), np.zeros(len(wanted))
    for k in range(3):
        held_out[fold == k] = fit(repeats * (fold != k))(directions[fold == k])[:, 0]
    slope, offset = np.polyfit(wanted[true], held_out[true], 1)
    fitted = fit(repeats)
    fitted.last[:, -1] -= offset
    return AgeModel(replace(fitted, last=(fitted.last / slope).astype(np.float32)))


def record(policy: DefaultPolicy, trials: Iterable[Trial]) -> Examples:
    """Let the policy play, and return its dated decisions as the correction sees them, with their right actions."""
    seen = Examples.joined([examples for trial in trials for examples in _play(policy, trial)])
    kept = np.where(np.abs(seen.features[:, 0]) < _SETTLED, 1, 0.2)
    rows = np.flatnonzero(np.random.default_rng(0).random(len(seen)) < kept)
    return replace(seen, weight=(1 / kept).astype(np.float32))[rows]


def fit_dates(seen: Examples, without: Iterable[str] = ()) -> Perceptron:
    """Fit the correction to recorded decisions, `without` these kinds of evidence.

    It is also shown each decision with the dates blanked. What dates add is the difference between its two answers.
    """
    inputs, blank = seen.features.copy(), seen.features.copy()
    inputs[:, [NAMES.index(name) - len(NAMES) for kind in without for name in KINDS[kind]]] = 0
    blank[:, -len(NAMES) :] = 0
    return fit_perceptron(np.vstack([inputs, blank]), np.tile(seen.merge, 2), _DATES_SHAPE, np.tile(seen.weight, 2))


def _play(policy: DefaultPolicy, trial: Trial) -> Iterator[Examples]:
    episode, truth = Episode(policy, trial.faces, trial.constraints), dense(trial.person)
    for offered in episode.rounds():
        dates = date_evidence(episode.state, offered.pairs)
        right = merge_gain(episode.state.groups, truth, offered.pairs) > 0
        inputs = np.hstack([policy.date_context(offered.features), dates])
        yield Examples(inputs, right, np.ones(len(right), np.float32))[np.flatnonzero(dates.any(axis=1))]
        episode.settle(offered, policy.margins(offered.features) > 0)
