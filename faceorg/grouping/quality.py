"""Face quality: a linear classifier of clear frontal faces against profiles, damage and false detections.

Bad faces resemble each other more than they resemble their owners, so without quality they glue people together.
"""

from dataclasses import dataclass

import numpy as np

from faceorg.grouping.album import Album, Floats
from faceorg.grouping.arrays import unit

MEASURES = ("score", "doubt", "width", "smallness", "yaw", "pitch", "eye span")


def measures(album: Album) -> Floats:
    """N × `MEASURES`: what the detector says of each face, whichever network embeds it. NaN where unknown."""
    score, width = np.clip(album.score, 0.3, 0.97), np.clip(album.box[:, 2], 8, 128)
    left, right, nose = album.landmarks[:, 0], album.landmarks[:, 1], album.landmarks[:, 2]
    eyes, mouth = (left + right) / 2, album.landmarks[:, 3:].mean(axis=1)
    down = mouth - eyes
    height = np.maximum(np.hypot(*down.T), 1e-3)
    offset = nose - eyes
    yaw = np.abs(offset[:, 0] * down[:, 1] - offset[:, 1] * down[:, 0]) / height**2
    pitch = np.abs((offset * down).sum(axis=1) / height**2 - 0.55)
    span = np.hypot(*(right - left).T) / height
    shape = np.clip([yaw, pitch, span], 0, 1.5)
    return np.column_stack([score, np.log(1 - score), np.log(width), 16 / width, *shape]).astype(np.float32)


def network_output(album: Album) -> Floats:
    """N × (D + 1): the embedding's direction, and the logarithm of its length."""
    return np.column_stack([unit(album.embedding), np.log(np.linalg.norm(album.embedding, axis=1))])


@dataclass(frozen=True, eq=False)
class Quality:
    """Two sets of weights, each ending with its bias: one for faces with detector measures, one for those without."""

    typical: Floats
    """Stands in for a measure that is missing while others are known."""
    measured: Floats
    unmeasured: Floats

    def logits(self, album: Album) -> Floats:
        known, output = measures(album), network_output(album)
        inputs = np.column_stack([np.where(np.isnan(known), self.typical, known), output])
        with_measures = inputs @ self.measured[:-1] + self.measured[-1]
        logits: Floats = np.where(
            np.isnan(known).all(axis=1), output @ self.unmeasured[:-1] + self.unmeasured[-1], with_measures
        )
        return logits
