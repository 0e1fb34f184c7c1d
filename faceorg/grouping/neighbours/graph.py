"""Each face's nearest faces, and the faces that share its photo."""

from functools import cached_property

import numpy as np

from faceorg.arrays import Floats, Ints
from faceorg.grouping.faces import Faces
from faceorg.grouping.neighbours.search import NOWHERE, Search

COMPANIONS = 3


class Graph:
    """A row is searched when it is first asked for."""

    def __init__(self, faces: Faces, count: int) -> None:
        self.search = Search()
        self._faces = faces
        self._near = np.full((len(faces), count), -1)
        self._similarity = np.full(self._near.shape, NOWHERE, np.float32)
        self._known = np.zeros(len(faces), bool)

    def of(self, faces: Ints) -> tuple[Ints, Floats]:
        """Other faces and their similarities, along a new last axis, nearest first; padded with -1 and `NOWHERE`."""
        unknown = np.unique(faces[~self._known[faces]])
        if len(unknown):
            vectors, count = self._faces.vectors, self._near.shape[1]
            similarity, near = self.search.nearest(vectors[unknown], vectors, count + 1)
            others = np.argsort(near == unknown[:, None], axis=1, kind="stable")[:, :count]
            self._near[unknown] = np.take_along_axis(near, others, 1)
            self._similarity[unknown] = np.take_along_axis(similarity, others, 1)
            self._known[unknown] = True
        return self._near[faces], self._similarity[faces]

    @cached_property
    def companions(self) -> Ints:
        return companions(self._faces.photo)


def companions(photo: Ints) -> Ints:
    """N × `COMPANIONS`: other faces of the same photo, padded with -1."""
    order, sizes = np.argsort(photo, kind="stable"), np.bincount(photo)
    start, size, steps = (np.cumsum(sizes) - sizes)[photo, None], sizes[photo, None], np.arange(1, COMPANIONS + 1)
    place = np.argsort(order)[:, None] - start
    return np.where(steps < size, order[start + (place + steps) % size], -1)
