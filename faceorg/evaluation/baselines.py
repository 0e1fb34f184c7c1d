"""The clustering baselines of He et al. (2018), and density peaks.

Each takes N × D unit vectors and a list of values for its one setting, and yields N labels for each value,
so that tuning shares the work that the setting does not touch.
"""

from collections.abc import Iterator

import faiss
import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components

from faceorg.arrays import Floats, Ints, dense
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.neighbours.density import links
from faceorg.grouping.neighbours.search import Search

_BLOCK = 8000  # faces; their distances take 0.5 GB
_GDL_NEIGHBOURS, _MESSAGE_NEIGHBOURS = 20, 64
_DAMPING, _MESSAGE_ROUNDS = 0.7, 100


def nearest(vectors: Floats, count: int) -> tuple[Floats, Ints]:
    """Return the similarities and rows of each face's nearest other faces, each N × count, nearest first."""
    count = min(count, len(vectors) - 1)
    similarity, near = Search().nearest(vectors, vectors, count + 1)
    own = np.arange(len(vectors))[:, None]
    near = np.where(near < 0, own, near)
    others = np.argsort(near == own, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(similarity, others, 1), np.take_along_axis(near, others, 1)


def k_means(vectors: Floats, shares: Floats) -> Iterator[Ints]:
    """Cluster by k-means. k is a share of the number of faces, since the true number of people is not known."""
    for share in shares:
        yield _cells(vectors, max(1, round(share * len(vectors))))


def _cells(vectors: Floats, count: int) -> Ints:
    means = faiss.Kmeans(vectors.shape[1], count, niter=10, spherical=True, seed=0, min_points_per_centroid=1)
    means.train(vectors)
    cells: Ints = means.assign(vectors)[1]
    return cells


def hierarchical(vectors: Floats, cosines: Floats) -> Iterator[Ints]:
    """Cluster by average linkage, cut at each cosine.

    It needs every distance, so a huge face set is first divided into k-means cells.
    """
    blocks = _cells(vectors, 2 * len(vectors) // _BLOCK) if len(vectors) > _BLOCK else np.zeros(len(vectors), int)
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    trees = [(rows, linkage(vectors[rows], "average", "cosine").clip(0)) for rows in members if len(rows) > 1]
    for cosine in cosines:
        labels = np.arange(len(vectors))
        for rows, tree in trees:
            labels[rows] = rows[fcluster(tree, 1 - cosine, "distance") - 1]
        yield labels


def gdl(vectors: Floats, affinities: Floats) -> Iterator[Ints]:
    """Cluster by graph degree linkage (Zhang et al. 2012), stopping at each of the `affinities`, which must descend.

    Groups that are each other's best merge together in one pass.
    """
    labels: Ints = np.arange(len(vectors))
    weights = _gdl_weights(vectors)
    for least in affinities:
        while (affinity := degree_linkage(weights, labels)).max() > least:
            groups, best = np.arange(affinity.shape[0]), _best_columns(affinity, least)
            labels = dense(np.where(best[best] == groups, np.minimum(best, groups), groups))[labels]
        yield labels


def _gdl_weights(vectors: Floats) -> sparse.csr_array:
    similarity, near = nearest(vectors, _GDL_NEIGHBOURS)
    squared = np.maximum(2 - 2 * similarity.astype(np.float64), 0)
    width = max(squared[:, :3].mean(), 1e-9) if squared.size else 1
    ends = np.arange(len(near) + 1) * near.shape[1]
    return sparse.csr_array((np.exp(-squared / width).ravel(), near.ravel(), ends), (len(near), len(near)))


def degree_linkage(weights: sparse.csr_array, labels: Ints) -> sparse.csr_array:
    """Return groups × groups: A(a→b) + A(b→a), with A(a→b) = 1ᵀ W[a,b] W[b,a] 1 / |a|². The diagonal is 0."""
    member = sparse.csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))
    one_way = (member.T @ (weights.T @ member).multiply(weights @ member)).tocoo()
    values = one_way.data / np.bincount(labels)[one_way.col] ** 2 * (one_way.row != one_way.col)
    directed = sparse.csr_array((values, (one_way.row, one_way.col)), one_way.shape)
    return directed + directed.T


def _best_columns(affinity: sparse.csr_array, least: float) -> Ints:
    """Return the column of each row's greatest entry above `least`, or the row's own number if it has none.

    Of equal entries, the first wins.
    """
    entries, best = affinity.tocoo(), np.arange(affinity.shape[0])
    row, column, value = (part[entries.data > least] for part in (entries.row, entries.col, entries.data))
    order = np.lexsort((column, -value, row))
    rows, first = np.unique(row[order], return_index=True)
    best[rows] = column[order[first]]
    return best


def affinity_propagation(vectors: Floats, preferences: Floats) -> Iterator[Ints]:
    """Cluster by affinity propagation (Frey and Dueck 2007) on cosines.

    Messages pass between near faces only, which keeps it linear in size.
    """
    similarity, near = nearest(vectors, _MESSAGE_NEIGHBOURS)
    near = np.column_stack([np.arange(len(near)), near])
    for preference in preferences:
        offers = np.column_stack([np.full(len(near), preference, np.float32), similarity])
        offers += np.random.default_rng(0).normal(0, 1e-6, offers.shape)  # ties would oscillate
        exemplar = _exemplars(offers, near)
        choice = np.where(exemplar[near], offers, -np.inf).argmax(axis=1)
        yield near[np.arange(len(near)), np.where(exemplar, 0, choice)]


def _exemplars(similarity: Floats, near: Ints) -> np.ndarray:
    """Return which faces are exemplars. Column 0 of each argument is the face itself."""
    rows = np.arange(len(near))
    responsibility, availability = np.zeros((2, *near.shape), np.float32)
    for _ in range(_MESSAGE_ROUNDS if near.shape[1] > 1 else 0):
        total = availability + similarity
        best = total.argmax(axis=1)
        updated = similarity - total[rows, best][:, None]
        total[rows, best] = -np.inf
        updated[rows, best] = similarity[rows, best] - total.max(axis=1)
        responsibility += (1 - _DAMPING) * (updated - responsibility)
        support = np.maximum(responsibility, 0)
        support[:, 0] = responsibility[:, 0]
        updated = np.bincount(near.ravel(), support.ravel()).astype(np.float32)[near] - support
        updated[:, 1:] = np.minimum(updated[:, 1:], 0)
        availability += (1 - _DAMPING) * (updated - availability)
    exemplar: np.ndarray = responsibility[:, 0] + availability[:, 0] > 0
    return exemplar


def density_peaks(vectors: Floats, taus: Floats) -> Iterator[Ints]:
    """Cluster by NDDe and TPDi (Chen et al. 2022). The links are found once, and cut at each τ."""
    parent, length = links(PreparedFaces.plain(FaceSet.of(vectors)))
    for tau in taus:
        child = np.flatnonzero(length < tau)
        forest = sparse.coo_array((np.ones(len(child)), (child, parent[child])), (len(parent), len(parent)))
        yield connected_components(forest, directed=False)[1]
