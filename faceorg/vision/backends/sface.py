"""Align a face by its landmarks, and embed it in 128 numbers with SFace (Zhong et al., 2021)."""

from pathlib import Path

import numpy as np
from PIL import Image

from faceorg.photos.picture import Picture
from faceorg.vision.backends.runtime import Network
from faceorg.vision.detection import Floats

_SIDE = 112
# Where the network expects the eyes, nose and mouth corners. Points are complex numbers, x + yj.
_TEMPLATE = np.array(
    [38.2946 + 51.6963j, 73.5318 + 51.5014j, 56.0252 + 71.7366j, 41.5493 + 92.3655j, 70.7299 + 92.2041j]
)
_PIXEL_CENTRE = 0.5 + 0.5j  # OpenCV, which the network was trained with, counts from there; Pillow from the corner


class Embedder:
    def __init__(self, path: Path) -> None:
        self._network = Network(path)

    def __call__(self, face: Image.Image) -> Floats:
        """Return the embedding of an aligned face. It is not normalised: its length says how clear the face is."""
        planes = np.ascontiguousarray(np.asarray(face).transpose(2, 0, 1), np.float32)
        return next(iter(self._network(planes).values()))


def aligned(picture: Picture, landmarks: Floats) -> Image.Image:
    """Return the face turned and scaled so that its landmarks fit the template best, by least squares."""
    points = landmarks[:, 0] + 1j * landmarks[:, 1].astype(float) + _PIXEL_CENTRE
    template, spread = _TEMPLATE + _PIXEL_CENTRE, points - points.mean()
    # A point z of the aligned face comes from origin + step·z in the photo.
    step = complex(np.vdot(spread, spread) / np.vdot(spread, template - template.mean()))
    origin = complex(points.mean() - step * template.mean())
    corners = origin + step * _SIDE * np.array([0, 1, 1j, 1 + 1j])
    left, top = int(corners.real.min()) - 2, int(corners.imag.min()) - 2
    span = int(max(np.ptp(corners.real), np.ptp(corners.imag))) + 6
    # Shrink a large face first: sampling it directly would alias.
    side = round(span / max(1, abs(step)))
    piece = picture.piece((left, top, left + span, top + span), (side, side))
    step, origin = step * side / span, (origin - complex(left, top)) * side / span
    matrix = (step.real, -step.imag, origin.real, step.imag, step.real, origin.imag)
    return piece.transform((_SIDE, _SIDE), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR)
