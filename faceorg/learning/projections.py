"""Fit a `Projection` to a bank."""

from dataclasses import replace

import faiss
import numpy as np
from scipy import sparse

from faceorg.arrays import Floats, Ints, dense, running_total, unit
from faceorg.grouping.calibration.lookalikes import SHARED_DIRECTIONS
from faceorg.grouping.calibration.projection import Projection, memberships
from faceorg.grouping.calibration.quality import LinearModel
from faceorg.learning.bank import RUINED, Bank
from faceorg.learning.fitting import Target, fit_linear, quality_target

_FACES_PER_PERSON = 16  # so that people with many photos do not dominate the fit
_CELLS = 96
_APPEARANCE_DIMENSIONS = 12
_RIDGE = 30
_SHRINK = 0.7


def fit_projection(bank: Bank) -> Projection:
    bank = bank[np.random.default_rng(0).permutation(len(bank.face_set))]
    person = dense(bank.face_set.person)
    bank = bank[running_total(person, np.ones_like(person)) < _FACES_PER_PERSON]
    face_set, junk = bank.face_set, bank.damage >= RUINED
    person, directions = dense(np.where(junk, -1, face_set.person)), unit(face_set.embedding)

    means = faiss.Kmeans(
        directions.shape[1],
        min(_CELLS, 1 + len(face_set) // 150),
        niter=15,
        spherical=True,
        seed=0,
        min_points_per_centroid=1,
    )
    means.train(directions)
    cells = np.asarray(means.centroids)
    shares = memberships(directions, cells)
    offsets = np.linalg.solve(shares.T @ shares + _RIDGE * np.eye(shares.shape[1]), shares.T @ directions).astype(
        np.float32
    )
    axes = np.linalg.svd(np.cov((shares @ offsets).T))[0][:, :_APPEARANCE_DIMENSIONS].astype(np.float32)
    whitening = within_whitening(directions - shares @ offsets, person, _SHRINK)
    untrained = LinearModel(offsets, offsets)
    projection = Projection(cells, offsets, offsets @ axes, whitening, untrained, SHARED_DIRECTIONS)

    vectors, everyone = projection.project(face_set)[0], np.ones(len(face_set), bool)
    targets = [
        quality_target(bank),
        Target(junk, everyone),
        reliability_target(bank, vectors),
        Target(_commonness(vectors, dense(face_set.person)), everyone),
    ]
    return replace(projection, attribute_model=fit_linear(face_set, targets, shares))


def within_whitening(vectors: Floats, person: Ints, shrink: float) -> Floats:
    """Return a D × D matrix that shrinks the directions in which one person's faces differ.

    A larger `shrink` weakens the effect.
    """
    residuals = vectors - (sums_by(vectors, person) / np.bincount(person)[:, None])[person]
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    return np.asarray(axes / np.sqrt(variances / max(variances.mean(), 1e-12) + shrink), np.float32)


def reliability_target(bank: Bank, vectors: Floats) -> Target:
    """Return the cosine of each face, junk included, with the mean of its person's other pictures."""
    person = dense(bank.face_set.person)
    picture, usable = dense(person * (bank.image.max() + 1) + bank.image), (bank.damage < RUINED)[:, None]
    others, count = (
        sums_by(x * usable, person)[person] - sums_by(x * usable, picture)[picture] for x in (vectors, 1.0)
    )
    return Target(np.einsum("nd,nd->n", vectors, unit(others)), count[:, 0] >= 4)


def _commonness(vectors: Floats, person: Ints) -> Floats:
    """Return each face's mean cosine with its 8 nearest strangers, among at most 8,000 faces."""
    crowd = min(len(vectors), 8000)
    similarity, near = faiss.knn(vectors, vectors[:crowd], min(crowd, 24), metric=faiss.METRIC_INNER_PRODUCT)
    stranger = person[near] != person[:, None]
    counted = stranger & (np.cumsum(stranger, axis=1) <= 8)
    commonness: Floats = (similarity * counted).sum(axis=1) / np.maximum(counted.sum(axis=1), 1)
    return commonness


def sums_by(vectors: Floats, group: Ints) -> Floats:
    sums: Floats = sparse.csr_matrix((np.ones(len(group), np.float32), (group, np.arange(len(group))))) @ vectors
    return sums
