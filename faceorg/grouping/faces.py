"""An album made ready for an episode."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from faceorg.arrays import Floats, Ints, dense, unit
from faceorg.grouping.face_set import FaceSet


@dataclass(frozen=True, eq=False)
class Faces:
    """A row per face."""

    vectors: Floats
    """What is compared: the embeddings as the policy sees them, of length 1."""
    quality: Floats
    """From 0 to 1."""
    weight: Floats
    """The face's share in its group's centroid."""
    photo: Ints
    traits: Floats
    """Numbers that are averaged over a group, and shown to the policy."""
    look: Floats
    """What the face shares with others of its kind, whoever they are: age, pose and blur, say."""

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Ints) -> Self:
        columns = {name: column[rows] for name, column in vars(self).items()}
        columns["photo"] = dense(columns["photo"])
        return replace(self, **columns)

    @classmethod
    def plain(cls, album: FaceSet) -> Self:
        """The embeddings as they are, with every face as good as any other."""
        ones, nothing = np.ones(len(album), np.float32), np.empty((len(album), 0), np.float32)
        return cls(unit(album.embedding), ones, ones, dense(album.photo), nothing, nothing)
