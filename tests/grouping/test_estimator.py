import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

import faceorg
from faceorg import FaceGrouper, FaceorgError
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.face_set import COLUMNS
from faceorg.grouping.policies.files import shipped
from faceorg.grouping.recommenders import RECOMMENDERS
from faceorg.places import bundled
from tests import synthetic

PAPER = bundled("models") / "paper.npz"
EXPECTED_FAILURES = {"check_estimators_dtypes": "its whole numbers include a row of zeros, which has no direction"}


@pytest.fixture
def episodes(monkeypatch):
    """The policy and the face set of each episode."""
    seen, start = [], Episode.__init__
    monkeypatch.setattr(Episode, "__init__", lambda self, *given: seen.append(given) or start(self, *given))
    return seen


@parametrize_with_checks([FaceGrouper()], expected_failed_checks=lambda _: EXPECTED_FAILURES)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("dimensions", [64, 512])
def test_people_are_numbered_largest_first_in_any_dimension(dimensions):
    embedding = synthetic.face_set([10, 30, 20], 2, dimensions=dimensions).embedding
    assert FaceGrouper().fit_predict(embedding).tolist() == [2] * 10 + [0] * 30 + [1] * 20 + [-1, -1]


@pytest.mark.parametrize("kind", [np.int8, np.int64, np.float16, np.float64])
def test_any_type_of_number_will_do(kind):
    face_set = synthetic.face_set([20, 12, 8])
    assert FaceGrouper().fit_predict((20 * face_set.embedding).astype(kind)).tolist() == face_set.person.tolist()


@pytest.mark.parametrize("name", RECOMMENDERS)
def test_a_recommender_is_chosen_by_name(name, episodes):
    face_set = synthetic.face_set([20, 12, 8])
    assert FaceGrouper(recommender=name).fit_predict(face_set.embedding).tolist() == face_set.person.tolist()
    assert episodes[0][0].settings.recommender == name


def test_the_model_or_a_file_chooses_the_policy(episodes):
    for settings in [{}, {"model": "unheard-of"}, {"model": "sface"}, {"policy": str(PAPER)}]:
        FaceGrouper(**settings).fit(synthetic.face_set([3]).embedding)
    *chosen, from_file = (policy for policy, _ in episodes)
    assert chosen == [shipped("any"), shipped("any"), shipped("sface")]
    assert type(from_file) is type(shipped("paper"))


def test_the_other_columns_reach_the_agent_through_a_cloned_pipeline(episodes):
    columns = synthetic.arrays([12, 8]) | {"taken": np.arange(20.0)}
    given = {name: columns[name] for name in COLUMNS if name not in ("embedding", "person")}
    pipeline = clone(make_pipeline(FunctionTransformer(), FaceGrouper(model="sface")))
    pipeline.fit_predict(columns["embedding"], columns["person"], **{f"facegrouper__{k}": v for k, v in given.items()})
    ((_, face_set),) = episodes
    np.testing.assert_equal({name: getattr(face_set, name) for name in given}, given)
    assert (face_set.model, {*face_set.person}) == ("sface", {-1})


@pytest.mark.parametrize(
    "settings, columns, message",
    [
        ({"recommender": "nearest"}, {}, "one of hierarchical, .* not 'nearest'"),
        ({"model": 3}, {}, "model must"),
        ({"policy": 3}, {}, "policy must"),
        ({"policy": "absent.npz"}, {}, r"absent\.npz"),
        ({"policy": PAPER, "model": "other"}, {}, "from sface, and these are from other"),
        ({}, {"photo": [0]}, "'photo' has shape"),
        ({}, {"X": [[1, np.nan]]}, "NaN"),
        ({}, {"X": [[1, 2], [0, 0]]}, "only zeros in row 1"),
    ],
)
def test_bad_input_is_named(settings, columns, message):
    with pytest.raises(FaceorgError, match=message):
        FaceGrouper(**settings).fit(**{"X": np.eye(128)} | columns)


def test_the_public_names_load_only_when_used():
    code = "import sys, faceorg; print(*{'numpy', 'sklearn', 'faiss', 'PySide6'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == []
    assert [getattr(faceorg, name).__name__ for name in faceorg.__all__] == faceorg.__all__
    assert {*faceorg.__all__} <= {*dir(faceorg)}
