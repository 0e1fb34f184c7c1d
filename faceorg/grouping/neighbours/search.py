"""Nearest neighbours by cosine: exact while that is cheap, else through an inverted file, so nothing is N²."""

import faiss
import numpy as np

from faceorg.arrays import Floats, Ints

_EXACT_UP_TO = 150_000_000  # queries × vectors
_PROBES = 16
NOWHERE = -2.0
"""The similarity of a neighbour that does not exist. Its index is -1."""


class Search:
    """Keeps its cells between calls, so use one for vectors that stay alike."""

    def __init__(self) -> None:
        self._cells: faiss.Index | None = None

    def nearest(self, queries: Floats, vectors: Floats, count: int) -> tuple[Floats, Ints]:
        """Similarities and row numbers, each queries × count, nearest first."""
        if len(queries) * len(vectors) <= _EXACT_UP_TO or len(queries) < 2000:
            similarity, rows = faiss.knn(queries, vectors, count, metric=faiss.METRIC_INNER_PRODUCT)
        else:
            cells = self._cells_for(vectors)
            index = faiss.IndexIVFFlat(cells, cells.d, cells.ntotal, faiss.METRIC_INNER_PRODUCT)
            index.nprobe = _PROBES
            index.add(vectors)
            similarity, rows = index.search(queries, count)
        return np.where(rows < 0, np.float32(NOWHERE), similarity), rows

    def _cells_for(self, vectors: Floats) -> faiss.Index:
        if self._cells is None:
            count = int(2 * np.sqrt(len(vectors)))
            options = {"min_points_per_centroid": 1, "max_points_per_centroid": 48}
            means = faiss.Kmeans(vectors.shape[1], count, niter=8, spherical=True, seed=0, **options)
            means.train(vectors)
            self._cells = means.index
        return self._cells
