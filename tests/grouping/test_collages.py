from dataclasses import replace

import numpy as np

from faceorg.arrays import unit
from faceorg.grouping.calibration.collages import panels
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.files import shipped


def panels_of(people, cosine, **options):
    """Return the panels of one photo, in which two faces of one person have this cosine."""
    vectors = np.hstack([np.eye(9)[people] * cosine**0.5, np.eye(len(people)) * (1 - cosine) ** 0.5])
    return panels(np.zeros(len(people), np.int64), unit(vectors), as_two=0.8, as_three=0.45, **options).tolist()


def test_two_faces_as_alike_as_twins_still_share_their_photo():
    assert panels_of([0, 0, 1], 0.7) == [0, 0, 0]


def test_a_mirror_image_is_in_a_panel_of_its_own():
    assert panels_of([0, 0, 1], 0.9) == [0, 1, 0]


def test_two_people_in_a_strip_still_share_each_panel():
    assert panels_of([0, 1, 0, 1, 0, 1], 0.5) == [0, 0, 1, 1, 2, 2]


def test_four_faces_need_less_likeness_than_three():
    assert panels_of([0, 0, 0], 0.4) == [0, 0, 0]
    assert panels_of([0, 0, 0, 0], 0.4) == [0, 1, 2, 3]
    assert panels_of([0, 0, 0, 0], 0.3) == [0, 0, 0, 0]


def test_lookalikes_need_more_likeness():
    assert panels_of([0, 0, 0], 0.5, lookalikes=True) == [0, 0, 0]
    assert panels_of([0, 0], 0.85, lookalikes=True) == [0, 0]
    assert panels_of([0, 0, 0], 0.6, lookalikes=True) == [0, 1, 2]


def test_three_siblings_more_alike_than_any_in_training_still_share_their_photo():
    projection = shipped("sface").projection
    plain = replace(projection, offsets=0 * projection.offsets, whitening=np.eye(128, dtype=np.float32))
    siblings = FaceSet.of((np.eye(128)[0] + np.eye(128)[1:4]) * 7, photo=[0, 0, 0])  # a cosine of 0.5
    assert plain.faces(siblings).photo.tolist() == [0, 0, 0]
