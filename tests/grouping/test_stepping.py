import numpy as np
import pytest

from faceorg.errors import Cancelled
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.episode.stepping import UNSURE, Stepper
from faceorg.grouping.features.explain import explain
from faceorg.grouping.policies.files import default_policy
from faceorg.grouping.recommenders import RECOMMENDERS
from tests import synthetic


def prepared(face_set):
    policy = default_policy(face_set)
    return policy, policy.prepare(face_set)


@pytest.fixture(scope="module")
def hard():
    return prepared(synthetic.face_set([20, 12, 8, 5, 3, 2, 2], 10, noise=1.1))


@pytest.fixture(scope="module")
def easy():
    return prepared(synthetic.face_set([8, 6, 4], 3))


def seen(stepper):
    offer = stepper.offer
    pair = offer and (offer.smaller.tolist(), offer.larger.tolist(), offer.margin)
    return stepper.labels().tolist(), stepper.counts().tolist(), pair, len(stepper.decisions)


@pytest.mark.parametrize("name", RECOMMENDERS)
def test_stepping_to_the_end_is_the_batch_run(hard, name):
    policy, faces = hard
    stepper, verdicts = Stepper(policy, faces), set()
    stepper.use(name)
    while offer := stepper.offer:
        verdicts.add(offer.merge)
        stepper.step()
        assert stepper.counts()[-1] == len(set(stepper.labels()))
    assert verdicts == {True, False}
    assert np.array_equal(stepper.labels(), Episode(policy.using(recommender=name), faces).run())


@pytest.mark.parametrize("name", ["hierarchical", "k-means"])
def test_back_and_forth_restores_every_moment(easy, name):
    def act(number):
        if number == 7:
            stepper.use("gdl")
        (stepper.overrule if number in (2, 9) else stepper.step)()

    stepper, moments = Stepper(easy[0].using(recommender=name), easy[1]), []
    while stepper.offer:
        moments.append(seen(stepper))
        act(stepper.steps)
    end = seen(stepper)
    assert len(moments) > 10
    for number in reversed(range(len(moments))):
        stepper.back()
        if number != 7:  # there it shows the pair that the new recommender offered
            assert seen(stepper) == moments[number]
    stepper.back()
    while stepper.offer:
        act(stepper.steps)
    assert seen(stepper) == end


@pytest.mark.parametrize("seed", range(4))
def test_the_users_decisions_hold_to_the_end(hard, seed):
    stepper, random = Stepper(*hard), np.random.default_rng(seed)
    while stepper.offer:
        (stepper.overrule if random.random() < (0.2 if stepper.offer.merge else 0.7) else stepper.step)()
    labels = stepper.labels()
    assert {decision.merge for decision in stepper.decisions} == {True, False}
    for decision in stepper.decisions:
        assert ((labels[decision.offer.smaller] == labels[decision.offer.larger[0]]) == decision.merge).all()


def test_an_overruled_step_ends_its_round_and_an_agreed_one_does_not(easy):
    episode = Episode(*easy)
    first = episode.next_round()
    agreed, overruled = Stepper(*easy), Stepper(*easy)
    agreed.decide(agreed.offer.merge)
    assert np.array_equal(agreed.offer.features, first.features[1])
    episode.settle(first, np.array([not overruled.offer.merge]))
    overruled.overrule()
    assert np.array_equal(overruled.offer.features, episode.next_round().features[0])
    assert not np.array_equal(overruled.offer.features, first.features[1])


def test_running_until_unsure_stops_at_each_close_call(hard):
    walked, close_calls = Stepper(*hard), []
    while offer := walked.offer:
        close_calls += [walked.steps] * (walked.steps > 0 and abs(offer.margin) < UNSURE)
        walked.step()
    stepper, stops = Stepper(*hard), []
    while stepper.offer:
        stepper.run(until_unsure=True)
        stops.append(stepper.steps)
    assert close_calls and stops == [*close_calls, walked.steps]


def test_a_run_that_is_stopped_can_go_on(hard):
    def stop(_stage, done, _total):
        if done == 30:
            raise Cancelled("Cancelled.")

    stepper = Stepper(*hard)
    with pytest.raises(Cancelled):
        stepper.run(stop)
    assert stepper.steps == 30
    stepper.run()
    assert np.array_equal(stepper.labels(), Episode(*hard).run())


@pytest.mark.parametrize("model", ["sface", "another"])
@pytest.mark.parametrize(
    ("photos", "said"), [([0, 1], "never in the same photo"), ([0, 0], "side by side in 1 photo,")]
)
def test_the_words_follow_the_features(model, photos, said):
    columns = synthetic.arrays([2], 30, noise=0.55, model=model)  # less alike than mirror images
    columns["photo"][:2] = photos
    policy, faces = prepared(synthetic.FaceSet.of(**columns))
    reasons = explain(dict(zip(policy.names, Stepper(policy, faces).offer.features.tolist(), strict=True)))
    assert said in reasons[1].words
    assert reasons[0].lean == reasons[2].lean == 1
    assert {reason.feature for reason in reasons} <= set(policy.names)
