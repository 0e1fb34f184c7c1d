"""Fitting with scikit-learn, and taking the result out as plain arrays."""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from faceorg.errors import InputError
from faceorg.grouping.album import Bools, Floats
from faceorg.grouping.quality import Quality, measures, network_output
from faceorg.grouping.svm import Svm
from faceorg.learning.bank import RUINED, Bank


def fit_svm(features: Floats, merge: Bools, weight: Floats, *, penalty: float = 1, gamma: float = 0.5) -> Svm:
    """`gamma` is per feature, after each is scaled to unit variance."""
    if merge.all() or not merge.any():
        raise InputError("The examples are all of one kind: training needs pairs to merge and pairs to keep apart.")
    centre = features.mean(axis=0)
    scale = (np.sqrt(gamma / features.shape[1]) / np.maximum(features.std(axis=0), 1e-3)).astype(np.float32)
    fitted = SVC(C=penalty, gamma=1.0, cache_size=500).fit((features - centre) * scale, merge, sample_weight=weight)
    coefficients = fitted.dual_coef_[0].astype(np.float32)
    return Svm(centre, scale, features[fitted.support_], coefficients, float(fitted.intercept_[0]))


def fit_linear(inputs: Floats, wanted: Bools, penalty: float = 0.01) -> Floats:
    """The weights of a logistic regression, then its bias. With one class alone, no opinion."""
    if wanted.all() or not wanted.any():
        return np.zeros(inputs.shape[1] + 1, np.float32)
    centre, spread = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 1e-4)
    fitted = LogisticRegression(C=penalty, max_iter=500).fit((inputs - centre) / spread, wanted)
    weights = fitted.coef_[0] / spread
    return np.append(weights, fitted.intercept_[0] - weights @ centre).astype(np.float32)


def fit_quality(bank: Bank) -> Quality:
    """Clear frontal faces against profiles and junk. Lightly damaged faces are neither, and are left out."""
    clear = (bank.damage == 0) & ~bank.profile
    rows = clear | bank.profile | (bank.damage >= RUINED)
    known, output = measures(bank.album[rows]), network_output(bank.album[rows])
    typical = np.ma.masked_invalid(known).mean(axis=0).filled(0).astype(np.float32)
    inputs = np.column_stack([np.where(np.isnan(known), typical, known), output])
    return Quality(typical, fit_linear(inputs, clear[rows]), fit_linear(output, clear[rows]))
