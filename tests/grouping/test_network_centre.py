"""The centre of an unknown network's embeddings must not fall on the person who has most of the faces."""

import numpy as np

from faceorg.arrays import unit
from faceorg.grouping.calibration.network import Levels, calibration_for
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.files import shipped


def test_the_commonest_person_stays_alike_when_strangers_spread_widely():
    random = np.random.default_rng(0)
    person = np.repeat(np.arange(3), [150, 10, 10])
    shared, own, noise = (unit(random.normal(size=(count, 128))) for count in (1, 3, len(person)))
    face_set = FaceSet.of(0.85**0.5 * shared + 0.09**0.5 * own[person] + 0.06**0.5 * noise)
    too_tight = Levels(stranger_distance=0.12, same_person_cosine=0.6, stranger_spread=0.27)

    def likeness(spread_limit):
        vectors = unit(calibration_for(face_set, too_tight, spread_limit).shift(face_set))[person == 0]
        return np.median(vectors @ vectors.T)

    assert likeness(shipped("any").calibrator.spread_limit) > likeness(None) + 0.05
