import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceorg import density_peaks, ndde, tpdi
from faceorg.arrays import unit
from faceorg.errors import InputError
from faceorg.grouping.neighbours import density
from tests import synthetic


def slow_transitions(vectors, k, sigma):
    distance = 1 - (unit(vectors) @ unit(vectors).T).astype(float)
    weights = np.exp(-distance / sigma) * (distance.argsort(1).argsort(1) < k)
    return weights / weights.sum(1, keepdims=True)


@pytest.fixture(params=range(3))
def vectors(request):
    return synthetic.face_set([30, 14, 6], 8, noise=0.6, seed=request.param, dimensions=12).embedding


@settings(max_examples=25, deadline=None, database=None)
@given(st.lists(st.integers(5, 40), min_size=1, max_size=4), st.integers(1, 5), st.floats(0.05, 2), st.booleans())
def test_theorem_1_any_set_with_no_edge_to_the_rest_has_mean_density_one(sizes, k, sigma, full):
    face_set = synthetic.face_set(sizes)
    found = ndde(face_set.embedding, k=k, sigma=sigma, full=full)
    np.testing.assert_allclose(np.bincount(face_set.person, found) / sizes, 1, 1e-6)


def test_ndde_agrees_with_dense_matrices(vectors):
    chances = slow_transitions(vectors, 20, 0.5)
    np.testing.assert_allclose(ndde(vectors), chances.sum(0), atol=1e-5)
    settled = np.linalg.matrix_power(0.1 * np.eye(len(vectors)) + 0.9 * chances, 100_000).sum(0)
    np.testing.assert_allclose(ndde(vectors, full=True), settled, atol=1e-3)


def test_tpdi_agrees_with_dense_matrices(vectors, monkeypatch):
    monkeypatch.setattr(density, "_TABLE_CELLS", 1000)
    roots = np.sqrt(slow_transitions(vectors, 12, 0.05))
    near, distance = tpdi(vectors, k=12)
    assert (np.take_along_axis(roots, near, 1) > 0).all()
    np.testing.assert_allclose(distance, np.take_along_axis(1 - roots @ roots.T, near, 1), atol=1e-5)


def test_clusters_agree_with_following_each_link(vectors):
    height, roots = slow_transitions(vectors, 20, 0.5).sum(0), np.sqrt(slow_transitions(vectors, 25, 0.05))
    distance = np.where((roots > 0) & (height > height[:, None]), 1 - roots @ roots.T, np.inf)
    peak = np.arange(len(vectors))
    for face in np.argsort(-height):
        if distance[face].min() < 0.7:
            peak[face] = peak[distance[face].argmin()]
    assert 1 < len({*peak}) < 40
    assert synthetic.partition(density_peaks(vectors, k=25)) == synthetic.partition(peak)


@pytest.mark.parametrize(
    "rows, labels", [([[1, 0]], [-1]), ([[0, 1], [1, 0], [1, 0]], [-1, 0, 0]), ([[1, 2]] * 200, [0] * 200)]
)
def test_one_row_and_exact_duplicates(rows, labels):
    assert density_peaks(rows).tolist() == labels


@pytest.mark.parametrize("setting", [{"k": 0}, {"k": 2.5}, {"sigma": 0}, {"tau": np.nan}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=f"^{next(iter(setting))} must"):
        density_peaks(np.eye(3), **setting)
