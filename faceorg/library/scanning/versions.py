"""Tell whether a changed file still shows a known photo, and move that photo's boxes to fit it.

A turn is one of EXIF's eight orientations: what to do to the earlier picture to get the later one.
"""

import io

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from faceorg.geometry import ORIENTATIONS, Box, compose, inverse, is_mirrored, turned_array, turned_points, turned_size
from faceorg.library.journal.rewriting import convert_boxes
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import FaceId
from faceorg.library.scanning.matching import known_faces
from faceorg.library.scanning.searching import Searched
from faceorg.library.store.store import Store

_SIDE = 32  # of the grey copies that are compared
_SAME_PICTURE = 0.97  # their correlation
_SAME_SHAPE = 0.03  # how far the aspect ratios may differ
_SOMEONE_ELSE = 0.25  # a cosine below which two faces in the same place are two people


def turn_between(library: OpenLibrary, earlier: int, content: str, new: Searched) -> int | None:
    """Return the turn from a known photo to a new picture, or None if they are different pictures."""
    old = library.store.photos[earlier]
    old_hash, _, old_tag = old.content.partition("/")
    new_hash, _, new_tag = content.partition("/")
    if old_hash == new_hash:  # only the orientation tag has changed
        return compose(inverse(int(old_tag)), int(new_tag))
    turn = _turn_between_thumbnails(library.thumbnails.photo(earlier) or b"", new.thumbnail)
    if turn == 1:  # from a tripod, two shots can look alike with other people in them
        for face in known_faces(library.store, earlier):
            place = face.detection.placed(new.width / old.size[0])
            cosines = [face.cosine(one) for one, _ in new.faces if one.detection.overlaps(place)]
            if cosines and all(cosine is not None and cosine < _SOMEONE_ELSE for cosine in cosines):
                return None
    return turn


def turn_faces(store: Store, photo: int, turn: int, after: tuple[int, int]) -> list[FaceId]:
    """Turn and scale a photo's boxes and landmarks to its new size, and return the faces that moved."""
    before = store.photos[photo].size
    if turn == 1 and before == after:
        return []

    def turned(box: Box) -> Box:
        return box.to_fractions(*before).turned(turn).to_pixels(*after)

    for face, box in store.faces.forgotten_boxes(photo).items():
        store.faces.move_forgotten_box(face, turned(box))
    faces = known_faces(store, photo)
    for known in faces:
        convert_boxes(store, known.id, turned)
        store.faces.move(known.id, turned(known.detection.box))
        if len(known.detection.landmarks):
            points = turned_points(known.detection.landmarks.astype(np.float64) / before, turn) * after
            store.embeddings.set_landmarks(known.id, points[[1, 0, 2, 4, 3]] if is_mirrored(turn) else points)
        store.next_embeddings.discard(known.id)
    return [known.id for known in faces]


def _turn_between_thumbnails(before: bytes, after: bytes) -> int | None:
    try:
        (old, old_size), (new, new_size) = _grey(before), _grey(after)
    except OSError:
        return None
    similarity = {
        turn: float((turned_array(old, turn) * new).sum())
        for turn in ORIENTATIONS
        if abs(np.divide(*turned_size(old_size, turn)) / np.divide(*new_size) - 1) < _SAME_SHAPE
    }
    best = max(similarity, key=similarity.__getitem__, default=None)
    return best if best and similarity[best] >= _SAME_PICTURE else None


def _grey(jpeg: bytes) -> tuple[NDArray[np.float64], tuple[int, int]]:
    """Return a small grey copy with a mean of 0 and a length of 1, and the picture's size."""
    image = Image.open(io.BytesIO(jpeg), formats=["JPEG"])
    grid = np.array(image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR), np.float64)
    grid -= grid.mean()
    return grid / (np.linalg.norm(grid) or 1), image.size
