"""Find the nearest faces of a face, and the nearest groups of a group, by cosine.

The search is exact while that is cheap, and otherwise uses an inverted file, so nothing takes N² time.
"""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from faceorg.arrays import Floats, Ints, dots
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.groups import Groups

if TYPE_CHECKING:
    import faiss

_EXACT_UP_TO = 150_000_000  # queries × vectors
_PROBES = 16
NOWHERE = -2.0
"""The similarity of a neighbour that does not exist. Its index is -1."""
COMPANIONS = 3


class Search:
    """A search reuses its inverted file's cells between calls, so use each one for similar vectors only."""

    def __init__(self) -> None:
        self._cells: faiss.Index | None = None

    def nearest(self, queries: Floats, vectors: Floats, count: int) -> tuple[Floats, Ints]:
        """Return the similarities and row numbers of the nearest vectors, each queries × count, nearest first."""
        import faiss  # here, so that the window opens sooner

        if len(queries) * len(vectors) <= _EXACT_UP_TO or len(queries) < 2000:
            similarity, rows = faiss.knn(queries, vectors, count, metric=faiss.METRIC_INNER_PRODUCT)
        else:
            cells = self._cells_for(vectors)
            index = faiss.IndexIVFFlat(cells, cells.d, cells.ntotal, faiss.METRIC_INNER_PRODUCT)
            index.nprobe = _PROBES
            index.add(vectors)
            similarity, rows = index.search(queries, count)
        return np.where(rows < 0, np.float32(NOWHERE), similarity), rows

    def _cells_for(self, vectors: Floats) -> "faiss.Index":
        import faiss

        if self._cells is None:
            count = int(2 * np.sqrt(len(vectors)))
            options = {"min_points_per_centroid": 1, "max_points_per_centroid": 48}
            means = faiss.Kmeans(vectors.shape[1], count, niter=8, spherical=True, seed=0, **options)
            means.train(vectors)
            self._cells = means.index
        return self._cells


class FaceNeighbours:
    """This graph holds each face's nearest faces. A face's list is searched for when it is first needed."""

    def __init__(self, faces: PreparedFaces, count: int) -> None:
        self.search = Search()
        self._faces = faces
        self._near = np.full((len(faces), count), -1)
        self._similarity = np.full(self._near.shape, NOWHERE, np.float32)
        self._known = np.zeros(len(faces), bool)

    def of(self, faces: Ints) -> tuple[Ints, Floats]:
        """Return each face's nearest other faces and their similarities, nearest first.

        Both have the shape of `faces` plus an axis of `count`, padded with -1 and `NOWHERE`.
        """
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
    """Return up to `COMPANIONS` other faces of each face's photo, as N × `COMPANIONS`, padded with -1."""
    order, sizes = np.argsort(photo, kind="stable"), np.bincount(photo)
    start, size, steps = (np.cumsum(sizes) - sizes)[photo, None], sizes[photo, None], np.arange(1, COMPANIONS + 1)
    place = np.argsort(order)[:, None] - start
    return np.where(steps < size, order[start + (place + steps) % size], -1)


class GroupNeighbours:
    """These lists hold each group's nearest groups by centroid, and stay current while groups merge.

    A list is searched for when it is first needed. After a merge, entries for the smaller group point at the larger
    one. A list is searched for again only if its own group changed, or most of its entries merged into one.
    """

    def __init__(self, groups: Groups, graph: FaceNeighbours, count: int) -> None:
        self._groups, self._graph = groups, graph
        self._near = np.full((len(groups.label), count), -1)
        self._similarity = np.full(self._near.shape, NOWHERE, np.float32)
        self._known = np.zeros(len(self._near), bool)

    def of(self, groups: Ints) -> tuple[Ints, Floats]:
        """Return slots and similarities, each groups × count, nearest first, padded with -1 and `NOWHERE`."""
        unknown = np.unique(groups[~self._known[groups]])
        if len(unknown):
            self._keep(unknown, *self._search(unknown))
            self._known[unknown] = True
        return self._near[groups], self._similarity[groups]

    def update(self, touched: Ints, merged_into: Ints) -> None:
        """Update the lists after the `touched` slots changed.

        The faces of slot s are now mostly in `merged_into[s]`.
        """
        self._known[touched] = False
        changed = np.zeros(len(self._near) + 1, bool)  # index -1 reads the spare last entry
        changed[touched] = True
        rows = np.flatnonzero(self._known)
        rows = rows[changed[self._near[rows]].any(axis=1)]
        near = np.append(merged_into, -1)[self._near[rows]]
        order = np.argsort(near, axis=1)
        near, similarity = np.take_along_axis(near, order, 1), np.take_along_axis(self._similarity[rows], order, 1)
        near[:, 1:][near[:, 1:] == near[:, :-1]] = -1
        row, column = np.nonzero(changed[near])
        similarity[row, column] = dots(self._groups.centroid, rows[row], near[row, column])
        self._keep(rows, near, similarity)
        self._known[rows[(near >= 0).sum(axis=1) < self._near.shape[1] // 2]] = False

    def _search(self, groups: Ints) -> tuple[Ints, Floats]:
        alive, centroid = self._groups.alive(), self._groups.centroid
        if len(alive) == len(centroid):  # every face is alone, so one search serves faces and groups
            faces, similarity = self._graph.of(self._groups.members(groups))
            return np.where(faces < 0, -1, self._groups.label[faces]), similarity
        similarity, rows = self._graph.search.nearest(centroid[groups], centroid[alive], self._near.shape[1] + 1)
        return np.where((rows < 0) | (alive[rows] == groups[:, None]), -1, alive[rows]), similarity

    def _keep(self, rows: Ints, near: Ints, similarity: Floats) -> None:
        similarity = np.where(near < 0, np.float32(NOWHERE), similarity)
        order = np.argsort(-similarity, axis=1, kind="stable")[:, : self._near.shape[1]]
        self._near[rows] = np.take_along_axis(near, order, 1)
        self._similarity[rows] = np.take_along_axis(similarity, order, 1)
