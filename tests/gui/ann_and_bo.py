"""A library with two questions to review."""

from faceorg import Library
from tests import synthetic


def make_library(path):
    """Ann has 1-8, and 9-20 are her too, but on their own. Bo has 21-26, and 27-28 are him too."""
    with Library(path) as library:
        library.import_album(synthetic.save(path.parent / "faces.npz", synthetic.arrays([20, 8], 6)))
        library.split(range(1, 9), "Ann")
        library.split(range(21, 27), "Bo")
