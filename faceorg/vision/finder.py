"""What a backend must do, and the table of backends that a pack chooses from by name."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Protocol

from PIL import Image

from faceorg.photos.picture import Picture
from faceorg.vision.backends.insight import InsightEmbedder, InsightFinder
from faceorg.vision.backends.sface import Embedder
from faceorg.vision.backends.yunet import YuNetFinder
from faceorg.vision.detection import USUAL_SIDE, Detected, Detection, Floats, FoundFace, Scores

FaceEmbedder = Callable[[Image.Image], Floats]
"""A function from an aligned face to its embedding."""


class FaceFinder(Protocol):
    scores: Scores

    def faces(self, picture: Picture, overview: Image.Image) -> list[FoundFace]:
        """Detect and embed the photo's faces, from left to right. `overview` comes from `overview_of`."""
        ...

    def detect(self, picture: Picture, overview: Image.Image) -> Detected:
        """Do the first half of `faces`."""
        ...

    def embedded(self, picture: Picture, faces: list[Detection]) -> list[FoundFace]:
        """Do the second half of `faces`."""
        ...

    def glance(self, image: Image.Image) -> list[Detection]:
        """Return whatever the detector responds to in one image, unchecked, from the highest score down."""
        ...


class Backend(NamedTuple):
    """The classes that run one kind of pack. Their instances are safe to share between threads."""

    finder: Callable[[Path, Path], FaceFinder]  # takes the detector's file and the embedder's
    embedder: Callable[[Path], FaceEmbedder]


BACKENDS = {
    "yunet-sface": Backend(YuNetFinder, Embedder),
    "insightface": Backend(InsightFinder, InsightEmbedder),
}


def overview_of(picture: Picture) -> Image.Image:
    """Return the small copy that is searched first. It is also large enough to make a thumbnail from."""
    return picture.whole(min(USUAL_SIDE, max(picture.width, picture.height)), rough=True)
