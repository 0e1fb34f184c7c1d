"""Find, in an original photo, the faces that a catalogue marked on an edited version of it.

The edit itself is not known, only the size of its result. It is taken to be any turn or mirroring, and then a crop
that keeps the scale. A face is certain if it is the same one under every such edit that explains the most boxes.
"""

import math
from collections.abc import Iterator, Sequence

from faceorg.geometry import ORIENTATIONS, Box, turned_size

_SLACK = 0.5  # of a face's width: how far apart two programs may put its centre, a slight straightening included
_SIZE_RATIO = 2.0  # by which their boxes may differ
_ANCHORS = 3  # boxes from which a crop is worked out; more add nothing, unless the faces of all these were missed

Size = tuple[int, int]


def faces_after_edit(
    boxes: Sequence[Box], edited: Size, faces: Sequence[Box], original: Size
) -> tuple[dict[int, int], set[int]]:
    """Return the likeliest index in `faces` for each index in `boxes`, and those of the latter that are certain.

    The boxes are in fractions of the edited version, and the faces in fractions of the original.
    """
    ways = list(_pairings(boxes, edited, [face.to_pixels(*original) for face in faces], original))
    best = max(ways, key=len, default={})
    rivals = [way for way in ways if len(way) == len(best)]
    if 2 * len(best) <= len(boxes):
        return best, set()
    return best, {box for box, face in best.items() if all(way.get(box) == face for way in rivals)}


def _pairings(boxes: Sequence[Box], edited: Size, faces: list[Box], original: Size) -> Iterator[dict[int, int]]:
    """Yield which box falls on which face under each possible edit, those without a turn first."""
    for turn in ORIENTATIONS:
        spare = [whole - part for whole, part in zip(original, turned_size(edited, turn), strict=True)]
        if min(spare) < -1:
            continue
        turned = [box.to_pixels(*edited).turned(turn, edited) for box in boxes]
        for anchor in turned[:_ANCHORS]:
            for face in faces:
                x, y = (min(max(face.centre[axis] - anchor.centre[axis], 0), spare[axis]) for axis in (0, 1))
                if _same_face(anchor._replace(x=anchor.x + x, y=anchor.y + y), face):
                    yield _pair([box._replace(x=box.x + x, y=box.y + y) for box in turned], faces)


def _pair(boxes: list[Box], faces: list[Box]) -> dict[int, int]:
    near = [[index for index, face in enumerate(faces) if _same_face(box, face)] for box in boxes]
    return {box: found[0] for box, found in enumerate(near) if len(found) == 1 and near.count(found) == 1}


def _same_face(box: Box, face: Box) -> bool:
    side = math.sqrt(face.area)
    is_as_large = side / _SIZE_RATIO <= math.sqrt(box.area) <= side * _SIZE_RATIO
    return is_as_large and math.dist(box.centre, face.centre) <= _SLACK * side
