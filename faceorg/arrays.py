"""Array types and small numpy functions that the agent's modules share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Scale each row to length 1. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("...d,...d->...", vectors, vectors))[..., None]
    scaled: Floats = vectors / np.maximum(lengths, 1e-20)
    return scaled.astype(np.float32, copy=False)


def dots(vectors: Floats, left: Ints, right: Ints) -> Floats:
    """Return vectors[left[i]] · vectors[right[i]] for each i. It works in pieces that fit the processor's cache."""
    products = np.empty(len(left), np.float32)
    for start in range(0, len(left), 1024):
        part = slice(start, start + 1024)
        products[part] = np.einsum("nd,nd->n", vectors.take(left[part], 0), vectors.take(right[part], 0))
    return products


def sigmoid(logits: Floats) -> Floats:
    chances: Floats = 0.5 + 0.5 * np.tanh(0.5 * logits)
    return chances


def dense(labels: Ints) -> Ints:
    """Number the groups from 0, giving each negative label a group of its own."""
    return np.unique(np.where(labels < 0, -1 - np.arange(len(labels)), labels), return_inverse=True)[1]


def numbered(labels: Ints) -> Ints:
    """Renumber the groups from 0, largest first. A face on its own gets -1."""
    _, first, which, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.where(sizes > 1, np.argsort(np.lexsort((first, -sizes))), -1)[which]


def among(keys: Ints, ascending: Ints) -> Bools:
    """Return which keys are in the sorted array `ascending`. It is `np.isin` without the sort."""
    if not len(ascending):
        return np.zeros(keys.shape, bool)
    found: Bools = ascending.take(np.searchsorted(ascending, keys), mode="clip") == keys
    return found


def firsts(keys: Ints) -> Ints:
    """Return the index at which each distinct key first appears, in ascending order."""
    return np.sort(np.unique(keys, return_index=True)[1])


def runs(starts: Ints, lengths: Ints) -> Ints:
    """Concatenate the ranges [start, start + length) for each start and length."""
    ranges: Ints = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())
    return ranges


def running_total(keys: Ints, amounts: Ints) -> Ints:
    """Return, for each row, the sum of the amounts in earlier rows with the same key."""
    order = np.argsort(keys, kind="stable")
    before = np.cumsum(amounts[order]) - amounts[order]
    totals = np.empty_like(before)
    totals[order] = before - before[np.searchsorted(keys[order], keys[order])]
    return totals


def spaced(rows: Ints, most: int) -> Ints:
    """Return at most `most` of the rows, evenly spaced."""
    return rows[np.arange(min(len(rows), most)) * len(rows) // max(min(len(rows), most), 1)]
