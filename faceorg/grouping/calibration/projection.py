"""What training has taught about one embedding network.

An embedding says who a face is, but also what kind of face it is: a child's, a profile, a blur. That part makes
strangers of one kind look alike. It is predicted from soft k-means cells of the training faces and taken away,
and what is left is whitened by how much one person's faces vary.
"""

from dataclasses import dataclass

import numpy as np

from faceorg.arrays import Floats, dense, sigmoid, unit
from faceorg.grouping.calibration.quality import MEASURES, Linear, detector_traits
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.faces import Faces

TRAITS = ("quality", "junk", "reliability", "commonness", "length", "oddness", "measured", *MEASURES)
SHARPNESS = 10


def memberships(directions: Floats, cells: Floats) -> Floats:
    """N × cells, each row summing to 1."""
    shares: Floats = np.exp(SHARPNESS * (directions @ cells.T))
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def weight_for(reliability: Floats) -> Floats:
    """A face whose expected cosine with its person is r counts as r / (1 - r²), as in a von Mises–Fisher mean."""
    expected = np.clip(reliability, 0.1, 0.85)
    weight: Floats = (expected / (1 - expected**2)).astype(np.float32)
    return weight


@dataclass(frozen=True, eq=False)
class Projection:
    cells: Floats
    offsets: Floats
    """Cells × D: what the faces of each cell share."""
    looks: Floats
    """The offsets in a few dimensions."""
    whitening: Floats
    traits: Linear
    """Predicts the first four `TRAITS`."""

    def project(self, album: FaceSet) -> tuple[Floats, Floats]:
        """The faces' vectors, and their memberships of the cells."""
        directions = unit(album.embedding)
        shares = memberships(directions, self.cells)
        directions -= shares @ self.offsets
        return unit(directions @ self.whitening), shares

    def faces(self, album: FaceSet) -> Faces:
        vectors, shares = self.project(album)
        predicted, look = self.traits(album, shares), shares @ self.looks
        length = np.log(np.linalg.norm(album.embedding, axis=1))
        traits = np.column_stack([predicted, length, np.linalg.norm(look, axis=1), detector_traits(album)])
        return Faces(vectors, sigmoid(predicted[:, 0]), weight_for(predicted[:, 2]), dense(album.photo), traits, look)
