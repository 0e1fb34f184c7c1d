"""A regression forest as plain arrays, so that grouping needs neither pickles nor scikit-learn."""

from dataclasses import dataclass

import numpy as np

from faceorg.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Forest:
    """A row per node, tree after tree. Children come after their parent, and a leaf is its own two children."""

    roots: Ints
    children: Ints
    """nodes × 2: where to go if the input is at most the threshold, and if it is above."""
    column: Ints
    threshold: Floats
    value: Floats

    def __post_init__(self) -> None:
        """A damaged file must not send `predict` out of bounds or round in circles."""
        count = self.value.size
        shapes = (self.children.shape, self.column.shape, self.threshold.shape, self.value.shape, self.roots.ndim)
        indices = (self.roots, self.children, self.column)
        if shapes != ((count, 2), (count,), (count,), (count,), 1) or not self.roots.size:
            raise ValueError("the forest's arrays differ in shape")
        if any(index.dtype.kind not in "iu" or (index < 0).any() for index in indices):
            raise ValueError("the forest has an index that is negative or a fraction")
        if max(self.roots.max(), self.children.max(initial=0)) >= count or (np.arange(count) > self.children.T).any():
            raise ValueError("the forest's nodes do not form trees")

    def predict(self, inputs: Floats) -> Floats:
        """The mean over the trees, for each row."""
        inputs = inputs.astype(np.float32, copy=False)
        nodes = np.tile(self.roots, len(inputs))
        moving = np.arange(len(nodes))
        while len(moving):
            here = nodes[moving]
            above = inputs[moving // len(self.roots), self.column[here]] > self.threshold[here]
            nodes[moving] = there = self.children[here, above.view(np.uint8)]
            moving = moving[there != here]
        means: Floats = self.value[nodes].reshape(len(inputs), len(self.roots)).mean(axis=1)
        return means
