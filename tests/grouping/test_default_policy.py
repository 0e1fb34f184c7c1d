from dataclasses import replace

import numpy as np
import pytest

from faceorg.grouping.constraints import Constraints
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.files import default_policy, shipped
from tests import synthetic


def grouped(face_set, constraints=None):
    return synthetic.partition(Episode(default_policy(face_set), face_set, constraints).run())


def test_only_the_network_that_it_was_trained_on_gets_the_sface_policy():
    assert default_policy(synthetic.face_set([3])) is shipped("sface")
    assert default_policy(synthetic.face_set([3], model="other")) is shipped("any")
    assert default_policy(synthetic.face_set([3], dimensions=64)) is shipped("any")


@pytest.mark.parametrize("model", ["sface", "unheard-of"])
@pytest.mark.parametrize("sizes, strangers", [([1], 0), ([30], 3), ([4, 3, 3], 0), ([5], 60), ([20, 12, 6], 10)])
def test_every_shape_of_face_set_is_grouped(model, sizes, strangers):
    face_set = synthetic.face_set(sizes, strangers, model=model)
    assert grouped(face_set) == synthetic.partition(face_set.person)


@pytest.mark.parametrize("dimensions, common", [(64, 0), (512, 0), (128, 3)])
def test_it_adapts_to_another_dimension_and_to_strangers_who_lie_close(dimensions, common):
    truth = synthetic.face_set([15, 10, 8, 6], 12, dimensions=dimensions, noise=0.6)
    face_set = FaceSet.of(truth.embedding + common * 10 / np.sqrt(dimensions))
    assert grouped(face_set) == synthetic.partition(truth.person)


@pytest.mark.parametrize("model", ["sface", "unheard-of"])
def test_copies_of_a_face_end_up_together(model):
    once = synthetic.face_set([6, 4], 8, model=model)
    twice = replace(once[np.tile(np.arange(18), 2)], photo=np.arange(36))
    assert grouped(twice) == {group | {row + 18 for row in group} for group in grouped(once)}


def test_a_recheck_frees_a_wrong_face_unless_it_is_held():
    face_set = synthetic.face_set([9, 9])
    wrong = replace(Constraints.none(18), person=np.array([0] * 10 + [1] * 8))
    assert grouped(face_set, wrong) == synthetic.partition(face_set.person)
    held = replace(wrong, held=np.arange(18) < 10, user_edited=np.ones(18, bool))
    assert grouped(face_set, held) == synthetic.partition(wrong.person)


@pytest.mark.parametrize("name", ["sface", "any"])
def test_the_svm_has_a_say(name):
    policy = shipped(name)
    against = replace(policy, svm=replace(policy.svm, bias=policy.svm.bias - 2))
    features = policy.examples.features
    assert (against.margins(features) > 0).sum() < 0.8 * (policy.margins(features) > 0).sum()
