"""Tune each baseline's one setting for the lowest cost on training face sets."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from faceorg.arrays import Floats, Ints, dense, unit
from faceorg.evaluation import baselines
from faceorg.evaluation.learned_baselines import fit_once, fit_siamese, with_thresholds
from faceorg.evaluation.scores import scores
from faceorg.evaluation.split import people_to_learn_from
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.paper import PaperPolicy
from faceorg.learning.bank import RUINED, Bank
from faceorg.learning.simulate import SHAPES, Simulator

Sweep = Callable[[FaceSet, Floats], Iterator[Ints]]
"""A sweep yields a face set's labels for each value of the setting."""

_COSINES = 1 - np.geomspace(0.005, 0.95, 80)  # some networks put even strangers above 0.9
_TUNING_FACE_SETS = 2 * len(SHAPES)


class Tuned(NamedTuple):
    name: str
    sweep: Sweep
    setting: str
    value: float

    def group(self, face_set: FaceSet) -> Ints:
        return next(self.sweep(face_set, np.array([self.value])))


def tuned_baselines(bank: Bank, start: PaperPolicy, training: Sequence[FaceSet], seed: int) -> Iterator[Tuned]:
    face_sets = list(Simulator(bank, seed + 1).face_sets(min(len(training), _TUNING_FACE_SETS)))
    yield tune("k-means", _on_vectors(baselines.k_means), "k/N", np.linspace(0.1, 0.9, 9), face_sets)
    yield tune("GDL", _on_vectors(baselines.gdl), "affinity", np.geomspace(2, 1e-4, 25), face_sets)
    yield tune("hierarchical", _on_vectors(baselines.hierarchical), "cosine", _COSINES, face_sets)
    propagation = _on_vectors(baselines.affinity_propagation)
    yield tune("affinity propagation", propagation, "preference", _COSINES[::-5], face_sets)
    yield tune(
        "density peaks", _on_vectors(baselines.density_peaks), "tau", 1 - np.geomspace(0.98, 1e-3, 60), face_sets
    )
    svm = partial(with_thresholds, fit_once(start, training, seed))
    yield tune("SVM, fitted once", svm, "threshold", np.linspace(-0.5, 1.25, 8), face_sets)
    yield _siamese(bank, len(face_sets), seed)


def tune(name: str, sweep: Sweep, setting: str, values: Floats, face_sets: Sequence[FaceSet]) -> Tuned:
    costs = [[scores(face_set.person, labels).cost for labels in sweep(face_set, values)] for face_set in face_sets]
    return Tuned(name, sweep, setting, float(values[np.mean(costs, axis=0).argmin()]))


def _on_vectors(method: Callable[[Floats, Floats], Iterator[Ints]]) -> Sweep:
    return lambda face_set, values: method(unit(face_set.embedding), values)


def _siamese(bank: Bank, count: int, seed: int) -> Tuned:
    """Fit the Siamese net, and tune its threshold.

    The net puts the faces of its own training people too close together, so the threshold is tuned on other people, if
    there are enough.
    """
    held = bank.folds(4) == 0
    parts = bank[~held], bank[held]
    fitted, others = parts if min(map(people_to_learn_from, parts)) > 1 else (bank, bank)
    faces = fitted.face_set[(fitted.face_set.person >= 0) & (fitted.damage < RUINED)]
    net = fit_siamese(unit(faces.embedding), dense(faces.person), seed)
    sweep = _on_vectors(lambda vectors, cosines: baselines.hierarchical(net(vectors), cosines))
    return tune("Siamese net", sweep, "cosine", _COSINES, list(Simulator(others, seed + 1).face_sets(count)))
