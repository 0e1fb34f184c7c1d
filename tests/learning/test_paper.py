import numpy as np
import pytest
from sklearn.svm import SVC

from faceorg.evaluation.scores import scores
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.face_set import FaceSet
from faceorg.learning.bank import Bank
from faceorg.learning.fitting import fit_linear, fit_svm, quality_target
from faceorg.learning.paper import train_paper
from faceorg.learning.simulate import SHAPES, Simulator
from tests import synthetic


@pytest.fixture(scope="module")
def bank():
    """Few dimensions, so that strangers come within the distance limit."""
    arrays = synthetic.arrays([10] * 60, 60, dimensions=24, model="tiny")
    arrays["score"][arrays["person"] < 0] -= 0.3
    arrays["photo"][:] = -1
    return Bank.of(FaceSet.of(**arrays), {"family": np.where(arrays["person"] < 20, arrays["person"] // 4, -1)})


def test_the_svm_as_arrays_decides_as_scikit_learn_does():
    points = np.random.default_rng(0).normal(size=(300, 4)).astype(np.float32) * [1, 5, 0.2, 1]
    merge = points[:, 0] * points[:, 3] > 0
    svm = fit_svm(points, merge, np.ones(300), gamma=1)
    standard = (points - points.mean(axis=0)) / points.std(axis=0)
    expected = SVC(gamma=1 / 4).fit(standard, merge).decision_function(standard)
    np.testing.assert_allclose(svm.decision(points), expected, atol=5e-3)


def test_quality_ranks_junk_last(bank):
    logits = fit_linear(bank.face_set, [quality_target(bank)])(bank.face_set)[:, 0]
    assert logits[bank.face_set.person < 0].max() < logits[bank.face_set.person >= 0].min()


@pytest.mark.parametrize("shape", sorted({*SHAPES}))
def test_nobody_is_twice_in_a_simulated_photo(bank, shape):
    face_set = Simulator(bank, 0).face_set(shape)
    known = face_set[face_set.person >= 0]
    assert len({*zip(known.photo, known.person, strict=True)}) == len(known) > 0


def test_folds_share_no_person_and_no_family(bank):
    first = bank.folds(2) == 0
    for column in (bank.face_set.person, bank.family):
        assert {*column[first]} & {*column[~first]} == {-1}


def test_a_trained_policy_groups_other_people_and_the_seed_fixes_it(bank):
    policy, again = train_paper(bank, 8), train_paper(bank, 8)
    np.testing.assert_array_equal(policy.svm.coefficients, again.svm.coefficients)
    face_set = synthetic.face_set([10] * 10, 10, dimensions=24, model="tiny", seed=1)
    assert scores(face_set.person, Episode(policy, face_set).run()).f > 0.9
