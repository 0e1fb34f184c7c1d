"""A small neural network as plain arrays."""

from dataclasses import dataclass

import numpy as np

from faceorg.arrays import Floats


@dataclass(frozen=True, eq=False)
class Perceptron:
    """The mean of several networks with two hidden ReLU layers.

    Each layer is members × (inputs + 1) × outputs; the last row is the bias.
    """

    low: Floats
    high: Floats
    """Inputs are clipped to the range seen in training: beyond it, a network's output means nothing."""
    first: Floats
    second: Floats
    last: Floats

    def __call__(self, inputs: Floats) -> Floats:
        """N × outputs."""
        outputs = np.empty((len(inputs), self.last.shape[2]), np.float32)
        for start in range(0, len(inputs), 4096):
            values = np.clip(inputs[start : start + 4096], self.low, self.high).astype(np.float32)
            for layer in (self.first, self.second):
                values = np.maximum(values @ layer[:, :-1] + layer[:, -1:], 0)
            outputs[start : start + 4096] = (values @ self.last[:, :-1] + self.last[:, -1:]).mean(axis=0)
        return outputs
