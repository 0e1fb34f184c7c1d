"""An album made ready for an episode."""

from dataclasses import dataclass

from faceorg.grouping.album import Floats, Ints


@dataclass(frozen=True, eq=False)
class Faces:
    vectors: Floats
    """N × D, of length 1."""
    quality: Floats
    """From 0 to 1."""
    weight: Floats
    """The face's share in its group's centroid."""
    photo: Ints

    def __len__(self) -> int:
        return len(self.vectors)
