"""An album made ready for an episode."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from faceorg.arrays import Floats, Ints, dense, unit
from faceorg.grouping.face_set import FaceSet


@dataclass(frozen=True, eq=False)
class PreparedFaces:
    """A row per face."""

    vectors: Floats
    """What is compared: the embeddings as the policy sees them, of length 1."""
    quality: Floats
    """From 0 to 1."""
    weight: Floats
    """The face's share in its group's centroid."""
    photo: Ints
    attributes: Floats
    """Numbers that are averaged over a group, and shown to the policy."""
    appearance: Floats
    """What the face shares with others of its kind, whoever they are: age, pose and blur, say."""

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Ints) -> Self:
        columns = {name: column[rows] for name, column in vars(self).items()}
        columns["photo"] = dense(columns["photo"])
        return replace(self, **columns)

    @classmethod
    def plain(cls, face_set: FaceSet) -> Self:
        """The embeddings as they are, with every face as good as any other."""
        ones, nothing = np.ones(len(face_set), np.float32), np.empty((len(face_set), 0), np.float32)
        return cls(unit(face_set.embedding), ones, ones, dense(face_set.photo), nothing, nothing)


Faces = PreparedFaces  # TRANSITION
