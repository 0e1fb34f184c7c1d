"""An example is a decision whose right action is known. An SVM is fitted on examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from faceorg.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Examples:
    """Each array has a row per decision: its features, whether to merge, and how much it counts in a fit."""

    features: Floats
    merge: Bools
    weight: Floats

    def __len__(self) -> int:
        return len(self.merge)

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return type(self)(self.features[rows], self.merge[rows], self.weight[rows])

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        features, merge, weight = zip(*((part.features, part.merge, part.weight) for part in parts), strict=True)
        return cls(np.concatenate(features), np.concatenate(merge), np.concatenate(weight))

    def costs(self, margins: Floats) -> Floats:
        """Return what each decision costs, if it is taken by the sign of its margin."""
        costs: Floats = self.weight * ((margins > 0) != self.merge)
        return costs

    def losses(self, margins: Floats) -> Floats:
        """Return a smooth version of `costs`, in which a near miss counts too."""
        losses: Floats = self.weight * np.logaddexp(0, np.where(self.merge, -margins, margins))
        return losses
