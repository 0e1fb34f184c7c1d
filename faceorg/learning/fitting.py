"""Fit models, and return them as plain arrays."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import SVC

from faceorg.arrays import Bools, Floats, sigmoid
from faceorg.errors import InputError
from faceorg.grouping.calibration.quality import LinearModel, detector_attributes, network_output
from faceorg.grouping.classifiers.predictors import Perceptron, Svm
from faceorg.grouping.face_set import FaceSet
from faceorg.learning.bank import RUINED, Bank

_LOGISTIC_PENALTY = 1 / 0.003


class Target(NamedTuple):
    """A target is one number to predict for each face."""

    values: NDArray[Any]
    rows: Bools
    """The faces whose value is known."""


class PerceptronShape(NamedTuple):
    """These settings say how big a `Perceptron` is, and how it is trained."""

    hidden: tuple[int, int] = (96, 48)
    members: int = 1
    epochs: int = 10
    decay: float = 0.05


def fit_svm(
    features: Floats,
    merge: Bools,
    weight: Floats,
    *,
    penalty: float = 1,
    gamma: float = 0.5,
    emphasis: Floats | float = 1,
    like: Svm | None = None,
) -> Svm:
    """Fit an RBF SVM to N × F features.

    Each feature is scaled to a standard deviation of its `emphasis`, and the kernel's coefficient is `gamma` / F. With
    `like`, that SVM's centre and scale are used instead.
    """
    if merge.all() or not merge.any():
        raise InputError("The examples are all of one kind: training needs pairs to merge and pairs to keep apart.")
    width = np.maximum(features.std(axis=0), 1e-3) / emphasis / np.sqrt(gamma / features.shape[1])
    centre, scale = (like.centre, like.scale) if like else (features.mean(axis=0), (1 / width).astype(np.float32))
    fitted = SVC(C=penalty, gamma=1.0, cache_size=500).fit((features - centre) * scale, merge, sample_weight=weight)
    coefficients = fitted.dual_coef_[0].astype(np.float32)
    return Svm(centre, scale, features[fitted.support_], coefficients, float(fitted.intercept_[0]))


def fit_linear(face_set: FaceSet, targets: Sequence[Target], further: Floats | None = None) -> LinearModel:
    """Fit a model that predicts each target from a face, with and without the detector's measures."""
    output = network_output(face_set) if further is None else np.hstack([network_output(face_set), further])
    inputs = np.hstack([detector_attributes(face_set)[:, 1:], output])
    return LinearModel(fit_weights(inputs, targets), fit_weights(output, targets))


def fit_weights(inputs: Floats, targets: Sequence[Target]) -> Floats:
    """Return (inputs + 1) × targets weights: a logistic regression for a boolean target, and ridge for any other."""
    return np.column_stack([_weights(inputs[target.rows], target.values[target.rows]) for target in targets])


def _weights(inputs: Floats, wanted: NDArray[Any]) -> Floats:
    if len(np.unique(wanted)) < 2:  # nothing to tell apart
        return np.zeros(inputs.shape[1] + 1, np.float32)
    centre, spread = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 1e-3)
    fitted = (_logistic if wanted.dtype == bool else _ridge)((inputs - centre) / spread, wanted)
    weights = fitted[:-1] / spread
    return np.append(weights, fitted[-1] - weights @ centre).astype(np.float32)


def _ridge(inputs: Floats, wanted: Floats) -> Floats:
    model = Ridge(alpha=1000).fit(inputs, wanted)
    return np.append(model.coef_, model.intercept_)


def _logistic(inputs: Floats, wanted: Bools) -> Floats:
    """Return the weights, then the bias, of a logistic regression with an L2 penalty on the weights.

    scikit-learn's `LogisticRegression` has no way to set the penalty that works in every version that we support.
    """
    design = np.column_stack([inputs, np.ones(len(inputs))])
    penalty = np.append(np.full(inputs.shape[1], _LOGISTIC_PENALTY), 0)

    def loss_and_gradient(weights: Floats) -> tuple[float, Floats]:
        logits = design @ weights
        loss = (np.logaddexp(0, logits) - wanted * logits).sum() + penalty @ weights**2 / 2
        return loss, (sigmoid(logits) - wanted) @ design + penalty * weights

    weights: Floats = minimize(loss_and_gradient, np.zeros(len(penalty)), jac=True, method="L-BFGS-B").x
    return weights


def quality_target(bank: Bank) -> Target:
    """Label clear frontal faces True, and profiles and junk False. Lightly damaged faces are left out."""
    clear = (bank.damage == 0) & ~bank.profile
    return Target(clear, clear | bank.profile | (bank.damage >= RUINED))


def fit_perceptron(
    inputs: Floats, wanted: NDArray[Any], shape: PerceptronShape, weight: Floats | None = None
) -> Perceptron:
    """Fit a classifier that outputs a logit if `wanted` is boolean, and otherwise a regression."""
    low, high = inputs.min(axis=0), inputs.max(axis=0)
    centre, spread = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 1e-3)
    standard = ((inputs - centre) / spread).astype(np.float32)
    kind, members = MLPClassifier if wanted.dtype == bool else MLPRegressor, []
    for seed in range(shape.members):
        batch = min(512, 1 + len(inputs) // 50)
        model = kind(
            hidden_layer_sizes=shape.hidden,
            alpha=shape.decay,
            batch_size=batch,
            random_state=np.random.RandomState(seed),
            max_iter=1,
            warm_start=True,
        )
        # A falling rate matters more than more epochs. scikit-learn has no schedule for Adam, so each epoch is a fit.
        for epoch in range(shape.epochs):
            rate = 3e-3 * (1 - epoch / shape.epochs) + 1e-5 if epoch else 1e-3
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                model.set_params(learning_rate_init=rate).fit(standard, wanted, sample_weight=weight)
        layers = [np.vstack(layer) for layer in zip(model.coefs_, model.intercepts_, strict=True)]
        layers[0][:-1] /= spread[:, None]
        layers[0][-1] -= centre @ layers[0][:-1]
        members.append(layers)
    return Perceptron(low, high, *(np.array(layer, np.float32) for layer in zip(*members, strict=True)))
