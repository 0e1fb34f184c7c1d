from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor

from faceorg.evaluation.scores import scores
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.policies.files import shipped
from faceorg.learning.bank import Bank
from faceorg.learning.paper import Experience, Reward, as_arrays, fit_forest, imitate, q_learn, untrained
from faceorg.learning.simulate import Simulator
from tests import synthetic


@pytest.mark.parametrize(
    "reward, expected",
    [
        (Reward(steps=1), [2 + 0.8, 0.5 - 4.8, 1, -0.25]),
        (Reward(steps=2), [2 + 0.8, 0.5 - 4, 1 - 4.8, -0.25]),
        (Reward(beta=0), [2, 0.5, 1, -0.25]),
        (Reward(beta=0, unit_short=True), [1, -1, 1, -1]),
    ],
)
def test_the_reward_of_a_right_merge_a_wrong_one_a_right_refusal_and_a_wrong_one(reward, expected):
    decision, gain, merge = np.array([2, 0.5, -1, 0.25]), np.array([1, -6, -6, 1]), np.array([True, True, False, False])
    np.testing.assert_allclose(reward.of(decision, gain, merge), expected)


def test_value_flows_back_a_step_but_not_into_the_episode_before():
    forest = fit_forest(np.tile([[0, 0], [0, 1]], (100, 1)), np.tile([1, 10], 100), 0)
    played = Experience(np.zeros((3, 1)), np.ones(3, bool), np.array([1, 2, 3]), np.array([False, True, True]))
    np.testing.assert_allclose(played.targets(forest, 0.9), [1 + 9, 2, 3])


def test_the_forest_as_arrays_predicts_as_scikit_learn_does():
    points = np.random.default_rng(0).normal(size=(400, 4)).astype(np.float32)
    fitted = RandomForestRegressor(5, random_state=0).fit(points[:200], points[:200, 0] * points[:200, 1])
    np.testing.assert_allclose(as_arrays(fitted).predict(points), fitted.predict(points), atol=1e-5)


def test_the_long_term_reward_teaches_what_the_svm_does_not_know():
    bank = Bank.of(synthetic.face_set([10] * 60, 60, dimensions=24), {})
    face_sets, face_set = (
        list(Simulator(bank, 0).face_sets(8)),
        synthetic.face_set([10] * 10, 10, dimensions=24, seed=1),
    )
    *_, (_, imitated) = imitate(untrained(bank), face_sets)
    timid = replace(imitated, svm=replace(imitated.svm, coefficients=imitated.svm.coefficients * 0, bias=-0.01))

    def f_after(reward):
        *_, (played, learned) = q_learn(timid, face_sets, reward)
        assert played == len(face_sets)
        return scores(face_set.person, Episode(learned, face_set).run()).f

    assert f_after(Reward(gamma=0)) > 0.8 > 0.3 > f_after(Reward(beta=0, gamma=0))


def test_the_shipped_policy_has_both_stages():
    assert shipped("paper").forest is not None
