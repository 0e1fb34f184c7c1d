"""An RBF support vector machine as plain arrays, so that grouping needs neither pickles nor scikit-learn."""

from dataclasses import dataclass

import numpy as np

from faceorg.arrays import Floats


@dataclass(frozen=True, eq=False)
class Svm:
    """k(x, y) = exp(-|x - y|²) on features less `centre`, times `scale`; so `scale` holds the kernel's width too."""

    centre: Floats
    scale: Floats
    support: Floats
    """In the features' own units."""
    coefficients: Floats
    bias: float

    def decision(self, features: Floats) -> Floats:
        """Positive for merge."""
        support = ((self.support - self.centre) * self.scale).astype(np.float32)
        lengths, values = (support**2).sum(axis=1), np.empty(len(features), np.float32)
        for start in range(0, len(features), 256):
            points = ((features[start : start + 256] - self.centre) * self.scale).astype(np.float32)
            kernel = (2 * points) @ support.T
            kernel -= lengths
            kernel -= (points**2).sum(axis=1, keepdims=True)
            # Below -60 the kernel is nothing, and working it out through subnormal numbers is slow.
            values[start : start + 256] = np.exp(np.maximum(kernel, -60, out=kernel), out=kernel) @ self.coefficients
        return values + np.float32(self.bias)
