"""All the faces of a photo, at whatever size they appear.

A small copy of the photo proposes faces cheaply. Each proposal is then detected again from close by,
which drops most false ones and gives the landmarks that a good embedding needs.
"""

from PIL import Image

from faceorg.photos.picture import Picture
from faceorg.vision.backends.sface import Embedder, aligned
from faceorg.vision.backends.yunet import Detector
from faceorg.vision.detection import Detection, FoundFace, distinct
from faceorg.vision.packs.packs import Networks

# Long sides, in pixels, of the copies that are searched.
_USUAL = 640
_CLOSE_UP = 160
_CROWD = 1920

_PROPOSE = 0.4
_ACCEPT = 0.7
_TINY = 12  # the width, in the usual copy, of a face that may have neighbours too small to see
_SMALL = 24
_MANY = 5  # this many small faces make a crowd
_CLOSE_SIDE = 160  # of the piece in which a proposal is checked
_CLOSE_MARGIN = 2.0  # that piece's side, in faces


__all__ = ["Finder", "FoundFace", "overview_of"]


class Finder:
    """Safe to share between threads."""

    def __init__(self, networks: Networks) -> None:
        self._detect = Detector(networks.detector)
        self._embed = Embedder(networks.embedder)

    def faces(self, picture: Picture, overview: Image.Image) -> list[FoundFace]:
        """From left to right. `overview` comes from `overview_of`."""
        proposals = self._proposals(picture, overview)
        if max(overview.size) > _CLOSE_UP:
            proposals += self._proposals(picture, overview.reduce(max(2, max(overview.size) // _CLOSE_UP)))
        found = self._confirmed(picture, proposals)
        full = max(picture.width, picture.height)
        if full > _USUAL and _is_crowd([face.box.width * _USUAL / full for face in found]):
            more = self._proposals(picture, picture.whole(min(_CROWD, 2 * full)))
            # In a crowd, a face that is half hidden may be clear only among its neighbours.
            for one in distinct(one for one in more if not any(map(one.overlaps, found))):
                if face := self._from_close(picture, one) or (one if one.score >= _ACCEPT else None):
                    found.append(face)
        found = sorted(distinct(found), key=lambda face: face.box.x)
        return [FoundFace(face, self._embed(aligned(picture, face.landmarks))) for face in found]

    def _proposals(self, picture: Picture, copy: Image.Image) -> list[Detection]:
        scale = max(picture.width, picture.height) / max(copy.size)
        return [detection.placed(scale) for detection in self._detect(copy, _PROPOSE)]

    def _confirmed(self, picture: Picture, proposals: list[Detection]) -> list[Detection]:
        return [face for proposal in distinct(proposals) if (face := self._from_close(picture, proposal))]

    def _from_close(self, picture: Picture, proposal: Detection) -> Detection | None:
        span = _CLOSE_MARGIN * max(proposal.box.width, proposal.box.height, 16)
        side = min(_CLOSE_SIDE, round(span))
        left, top = (middle - span / 2 for middle in proposal.box.centre)
        piece = picture.piece((left, top, left + span, top + span), (side, side))
        seen = (one.placed(span / side, left, top) for one in self._detect(piece, _ACCEPT))
        return next((one for one in seen if one.overlaps(proposal)), None)


def overview_of(picture: Picture) -> Image.Image:
    """The copy that is searched first. It is also large enough to make a thumbnail from."""
    return picture.whole(min(_USUAL, max(picture.width, picture.height)), rough=True)


def _is_crowd(widths: list[float]) -> bool:
    return any(width < _TINY for width in widths) or sum(width < _SMALL for width in widths) >= _MANY
