"""Each group's nearest groups by centroid, kept current while groups merge.

A row is searched only when asked for. After a merge, rows that pointed at the guest point at the host;
a row is searched again only if its own group changed, or most of its neighbours became one.
"""

import numpy as np

from faceorg.arrays import Floats, Ints, dots
from faceorg.grouping.groups import Groups
from faceorg.grouping.neighbours.graph import Graph
from faceorg.grouping.neighbours.search import NOWHERE


class Neighbours:
    def __init__(self, groups: Groups, graph: Graph, count: int) -> None:
        self._groups, self._graph = groups, graph
        self._near = np.full((len(groups.label), count), -1)
        self._similarity = np.full(self._near.shape, NOWHERE, np.float32)
        self._known = np.zeros(len(self._near), bool)

    def of(self, groups: Ints) -> tuple[Ints, Floats]:
        """Slots and similarities, each groups × count, nearest first, padded with -1 and `NOWHERE`."""
        unknown = np.unique(groups[~self._known[groups]])
        if len(unknown):
            self._keep(unknown, *self._search(unknown))
            self._known[unknown] = True
        return self._near[groups], self._similarity[groups]

    def update(self, touched: Ints, heir: Ints) -> None:
        """The `touched` slots have changed, and the faces of each slot s are now mostly in `heir[s]`."""
        self._known[touched] = False
        changed = np.zeros(len(self._near) + 1, bool)  # the last entry answers for -1
        changed[touched] = True
        rows = np.flatnonzero(self._known)
        rows = rows[changed[self._near[rows]].any(axis=1)]
        near = np.append(heir, -1)[self._near[rows]]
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
