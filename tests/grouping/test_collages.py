import numpy as np

from faceorg.arrays import unit
from faceorg.grouping.calibration.collages import panels


def panels_of(people, cosine):
    """Return the panels of one photo, in which two faces of one person have this cosine."""
    vectors = np.hstack([np.eye(9)[people] * cosine**0.5, np.eye(len(people)) * (1 - cosine) ** 0.5])
    return panels(np.zeros(len(people), np.int64), unit(vectors), as_two=0.8, as_three=0.45).tolist()


def test_two_faces_as_alike_as_twins_still_share_their_photo():
    assert panels_of([0, 0, 1], 0.7) == [0, 0, 0]


def test_a_mirror_image_is_in_a_panel_of_its_own():
    assert panels_of([0, 0, 1], 0.9) == [0, 1, 0]


def test_two_people_in_a_strip_still_share_each_panel():
    assert panels_of([0, 1, 0, 1, 0, 1], 0.5) == [0, 0, 1, 1, 2, 2]
