"""The default policy: a perceptron and an SVM share each decision.

The perceptron gives the odds that a pair is one person, having learned from far more decisions than an SVM can hold.
The SVM sees the same evidence and the perceptron's margin, and is the part that is refitted from corrections.
"""

from dataclasses import dataclass

import numpy as np

from faceorg.arrays import Floats, sigmoid
from faceorg.grouping.calibration.network import CALIBRATED_ATTRIBUTES, NetworkCalibrator
from faceorg.grouping.calibration.projection import PROJECTED_ATTRIBUTES, Projection
from faceorg.grouping.classifiers.examples import Examples
from faceorg.grouping.classifiers.predictors import Perceptron
from faceorg.grouping.cost import ADD, MERGE, REMOVE
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.features import evidence
from faceorg.grouping.groups import Pairs
from faceorg.grouping.policies.base import Policy
from faceorg.grouping.state import State

_SVM_TO_LOGIT = 1.6
_CLOSE_CALL = 4
_MOST_AT_STAKE = 16  # faces
_ERROR_PENALTY = 3  # real networks mislead the calibrator more than simulated ones do


@dataclass(frozen=True, eq=False)
class DefaultPolicy(Policy):
    perceptron: Perceptron
    examples: Examples
    """The examples that training fitted the SVM on."""
    projection: Projection | None = None
    """Set if the policy was trained for one network. Otherwise `calibrator` is set."""
    calibrator: NetworkCalibrator | None = None
    evidence_version: int = evidence.VERSION
    svm_share: float = 0.25
    """The SVM's weight in the score of a borderline pair.

    Learning raises it when corrections show that the perceptron is wrong.
    """
    caution: float = 0
    """Added to the log odds that a merge needs."""

    def __post_init__(self) -> None:
        if self.evidence_version != evidence.VERSION:
            raise ValueError(f"its features are of version {self.evidence_version}, not {evidence.VERSION}")
        if not {len(self.names)} == {len(self.perceptron.low), len(self.svm.centre) - 1}:
            raise ValueError("its parts do not fit each other")

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the features."""
        return evidence.names(PROJECTED_ATTRIBUTES if self.projection else CALIBRATED_ATTRIBUTES)

    def prepare(self, face_set: FaceSet) -> PreparedFaces:
        if self.projection:
            self._require_dimensions(face_set, len(self.projection.whitening))
            return self.projection.faces(face_set)
        assert self.calibrator
        return self.calibrator.faces(face_set)

    def features(self, state: State, pairs: Pairs) -> Floats:
        return evidence.evidence(state, pairs)

    def margins(self, features: Floats) -> Floats:
        """Return the log odds that each pair is one person, minus the log odds at which merging pays."""
        first = perceptron_margins(self.perceptron, features)
        second = _SVM_TO_LOGIT * self.svm.decision(svm_inputs(first, features))
        # The SVM's values level off near ±2, so it is blended only with the clipped part of the perceptron's margin.
        margins: Floats = first + self.svm_share * (second - np.clip(first, -_CLOSE_CALL, _CLOSE_CALL)) - self.caution
        if self.calibrator:
            margins -= _ERROR_PENALTY * features[:, self.names.index("doubt of the smaller group")]
        return margins

    def chances(self, features: Floats) -> Floats:
        """Return the probability that each pair is one person."""
        return sigmoid(self.margins(features) + self.caution + np.log(stakes(features)))


def perceptron_margins(perceptron: Perceptron, features: Floats) -> Floats:
    """Return each pair's margin according to the perceptron alone."""
    margins: Floats = perceptron(features)[:, 0] - np.log(stakes(features))
    return margins


def svm_inputs(margins: Floats, features: Floats) -> Floats:
    return np.column_stack([np.clip(margins, -_CLOSE_CALL, _CLOSE_CALL), features])


def stakes(features: Floats) -> Floats:
    """Return, for each pair, how many right merges it takes to make up for one wrong merge.

    The operation cost barely penalises a person split into a few big groups, but users mind that. So the stakes stop
    growing at `_MOST_AT_STAKE` faces.
    """
    odds: Floats = (REMOVE + ADD) * np.minimum(np.exp(features[:, evidence.SMALLER_SIZE]), _MOST_AT_STAKE) - MERGE
    return odds
