from itertools import product

import numpy as np
import pytest
from PIL import Image, ImageOps

from faceorg import geometry
from faceorg.geometry import ORIENTATIONS, Box

PIXELS = np.arange(24, dtype=np.uint8).reshape(4, 6)


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_everything_turns_as_pillow_turns_a_tagged_image(orientation):
    image = Image.fromarray(PIXELS)
    image.getexif()[0x0112] = orientation
    upright = np.asarray(ImageOps.exif_transpose(image))
    assert np.array_equal(geometry.turned_array(PIXELS, orientation), upright)
    assert np.array_equal(geometry.turned_image(image, orientation), upright)
    assert geometry.turned_size((6, 4), orientation) == upright.shape[::-1]
    x, y, width, height = Box(1, 0, 2, 1).turned(orientation, (6, 4))
    assert sorted(upright[y : y + height, x : x + width].ravel()) == [1, 2]
    ((x, y),) = geometry.turned_points([(1.5, 0.5)], orientation, (6, 4)).astype(int)
    assert upright[y, x] == 1
    assert geometry.is_mirrored(orientation) != any(np.array_equal(np.rot90(PIXELS, k), upright) for k in range(4))


def test_turns_compose_and_undo():
    for first, second in product(ORIENTATIONS, repeat=2):
        once = geometry.turned_array(PIXELS, first)
        both = geometry.turned_array(PIXELS, geometry.compose(first, second))
        assert np.array_equal(geometry.turned_array(once, second), both)
        assert np.array_equal(geometry.turned_array(once, geometry.inverse(first)), PIXELS)


def test_overlap():
    assert geometry.overlap(Box(0, 0, 4, 4), Box(3, 0, 2, 2)) == (2 / 18, 0.5)
    assert geometry.overlap(Box(0, 0, 4, 4), Box(4, 0, 2, 2)) == (0, 0)
