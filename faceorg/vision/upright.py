"""Find a photo's faces whichever way up it is stored, and tell from them how to turn it.

A detector often responds a little to a turned face, and much more once it is upright. So a photo without sure faces has
small pieces round its best leads searched all four ways up, and each clear face votes. Only a photo that the votes
would turn is searched again as a whole.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from PIL import Image

from faceorg.geometry import compose, inverse, is_mirrored, turned_image
from faceorg.photos.picture import Picture
from faceorg.vision.detection import Detected, Detection, FoundFace, distinct
from faceorg.vision.finder import FaceFinder, overview_of

_TURNS = (1, 6, 3, 8)
_PIECE = 96  # the side of the piece round a lead, which is two faces wide
_SHARPNESS = 0.25  # a blurred piece shows which way up a face is, and is not worth decoding the file again for
_QUICK_SIDE = 448
_MOST_LEADS = 6
_STRONG_LEAD = 0.3
_MAJORITY = 2  # it takes more turned faces than this to outvote an upright one
_MIRROR_ALLOWANCE = 0.7  # a mirror image scores a little differently, and is no less upright for that


class Upright(NamedTuple):
    turn: int
    """The orientation that was applied to the picture given."""
    picture: Picture
    overview: Image.Image
    faces: list[FoundFace]


class _Search(NamedTuple):
    turn: int
    picture: Picture
    overview: Image.Image
    detected: Detected


class _Vote(NamedTuple):
    turn: int
    face: Detection  # in the picture as it is, so its landmarks may lie sideways


def upright_faces(finder: FaceFinder, picture: Picture, hint: int = 1) -> Upright:
    """Search a photo, turned as its faces say. `hint` is a turn to make unless the faces are clearer without it."""
    best = _turned_by_faces(finder, picture)
    if hint != best.turn and hint != 1:
        hinted = _search(finder, picture, hint)
        to_beat = _clarity(finder, best) * (_MIRROR_ALLOWANCE if is_mirrored(hint) else 1)
        if (_clarity(finder, hinted), len(hinted.detected.faces)) >= (to_beat, len(best.detected.faces)):
            best = hinted
    return Upright(best.turn, best.picture, best.overview, finder.embedded(best.picture, best.detected.faces))


def _search(finder: FaceFinder, picture: Picture, turn: int) -> _Search:
    turned = picture.turned(turn)
    overview = overview_of(turned)
    return _Search(turn, turned, overview, finder.detect(turned, overview))


def _clarity(finder: FaceFinder, search: _Search) -> float:
    return sum(max(0, face.score - finder.scores.fair) for face in search.detected.faces if face.is_upright)


def _turned_by_faces(finder: FaceFinder, picture: Picture) -> _Search:
    stored = _search(finder, picture, 1)
    faces, leads = stored.detected
    leads = [lead for lead in leads if lead.score >= _STRONG_LEAD or not faces]
    if faces and np.median([face.score for face in distinct(faces)[:3]]) >= finder.scores.sure:
        votes = _votes(finder, picture, [lead for lead in leads if not any(map(lead.overlaps, faces))])
    else:
        votes = _votes(finder, picture, faces + leads)
        if not votes:
            votes = _votes(finder, picture, _sideways_leads(finder, stored, thorough=bool(faces)))
        counts = Counter(vote.turn for vote in votes)
        turn = max(_TURNS[1:], key=counts.__getitem__)
        if counts[turn] >= max(counts[1], 1):
            turned = _search(finder, picture, turn)
            if _is_better(finder, turned, stored, counts[1]):
                return turned
    # The photo stays as it is. The votes may have found someone lying down, or the only face in it.
    more = [face for turn, face in votes if face.score >= finder.scores.clear and (turn != 1 or not faces)]
    return stored._replace(detected=Detected(distinct(faces + more), leads))


def _is_better(finder: FaceFinder, turned: _Search, stored: _Search, upright_votes: int) -> bool:
    """Return whether the photo is the right way up when turned, rather than showing someone who lies down."""
    faces, picture = turned.detected.faces, stored.picture
    if not any(face.score >= finder.scores.clear for face in faces):
        return False
    # Where a camera has said which way is up, one face is not enough, unless it was the tag that turned it.
    if len(faces) == 1 and picture.states_orientation and compose(picture.orientation, turned.turn) != 1:
        return False
    before = (face.turned(turned.turn, (picture.width, picture.height)) for face in stored.detected.faces)
    lost = sum(not any(map(face.overlaps, faces)) for face in before)
    return len(faces) > _MAJORITY * max(lost, upright_votes) and _clarity(finder, turned) > _clarity(finder, stored)


def _sideways_leads(finder: FaceFinder, stored: _Search, *, thorough: bool) -> list[Detection]:
    """Search the overview turned, since a face that lies on its side may give no lead at all.

    An upside-down face nearly always gives one, so one quarter turn of a smaller copy has to do for a tagged file that
    seems empty.
    """
    picture, overview, turns = stored.picture, stored.overview, list(_TURNS[1:])
    if picture.states_orientation and not thorough:
        overview, turns = _shrunk(overview), [8 if picture.orientation == 6 else 6]
    scale, leads = max(picture.width, picture.height) / max(overview.size), []
    for turn in turns:
        copy = turned_image(overview, turn)
        seen = finder.glance(copy) + [one.placed(4) for one in finder.glance(copy.reduce(4))]
        leads += [one.turned(inverse(turn), copy.size).placed(scale) for one in seen if one.score >= _STRONG_LEAD]
    return leads


def _shrunk(overview: Image.Image) -> Image.Image:
    copy = overview.copy()
    copy.thumbnail((_QUICK_SIDE, _QUICK_SIDE), Image.Resampling.BILINEAR)
    return copy


def _votes(finder: FaceFinder, picture: Picture, leads: list[Detection]) -> list[_Vote]:
    return [vote for lead in distinct(leads)[:_MOST_LEADS] if (vote := _vote(finder, picture, lead))]


def _vote(finder: FaceFinder, picture: Picture, lead: Detection) -> _Vote | None:
    """Search the piece round a lead all four ways up, side by side in one image. Return the way that is clearest."""
    span = 2 * max(lead.box.width, lead.box.height, 8)
    left, top = (middle - span / 2 for middle in lead.box.centre)
    piece = picture.piece((left, top, left + span, top + span), (_PIECE, _PIECE), sharpness=_SHARPNESS)
    corners = {turn: (place % 2 * _PIECE, place // 2 * _PIECE) for place, turn in enumerate(_TURNS)}
    sheet = Image.new("RGB", (2 * _PIECE, 2 * _PIECE))
    for turn, corner in corners.items():
        sheet.paste(turned_image(piece, turn), corner)
    for seen in finder.glance(sheet):
        for turn, (x, y) in corners.items():
            if seen.score >= finder.scores.fair and seen.box.contains(x + _PIECE / 2, y + _PIECE / 2):
                face = seen.placed(1, -x, -y).turned(inverse(turn), piece.size)
                return _Vote(turn, face.placed(span / _PIECE, left, top))
    return None
