"""Tell whether a changed file still shows a known photo, and move that photo's boxes to fit it.

A turn is one of EXIF's eight orientations: what to do to the earlier picture to get the later one.
"""

import io
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from faceorg.geometry import ORIENTATIONS, Box, compose, inverse, turned_array, turned_size
from faceorg.library.journal.rewriting import convert_boxes
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Change, FaceId, PhotoId
from faceorg.library.scanning.matching import known_faces
from faceorg.library.scanning.searching import Searched, sidecar_turn
from faceorg.library.store.store import Store
from faceorg.library.thumbnails import remake
from faceorg.photos.walk import PhotoFile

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
        return compose(inverse(compose(int(old_tag), old.turn)), compose(int(new_tag), new.turn))
    turn = _turn_between_thumbnails(library.thumbnails.photo(earlier) or b"", new.thumbnail)
    if turn == 1:  # from a tripod, two shots can look alike with other people in them
        for face in known_faces(library.store, earlier):
            place = face.detection.placed(new.width / old.size[0])
            cosines = [face.cosine(one) for one, _ in new.faces if one.detection.overlaps(place)]
            if cosines and all(cosine is not None and cosine < _SOMEONE_ELSE for cosine in cosines):
                return None
    return turn


def turn_photo(library: OpenLibrary, photo: PhotoId, turn: int) -> list[FaceId]:
    """Give a photo another `turn`, move its boxes to fit, and return its faces. Their thumbnails are dropped."""
    store = library.store
    old = store.photos[photo]
    if turn == old.turn:
        return []
    change = compose(inverse(old.turn), turn)
    width, height = turned_size(old.size, change)
    faces = turn_faces(store, photo, change, (width, height))
    store.photos.update([photo], turn=turn, width=width, height=height)
    library.thumbnails.discard_faces(faces)
    store.announce(Change(boxes=frozenset(faces), photos=frozenset([photo])))
    return faces


def follow_sidecars(library: OpenLibrary, files: Iterable[PhotoFile]) -> None:
    """Turn known photos as their changed sidecars say, unless that would leave a face other than upright."""
    store = library.store
    for file in files:
        row = store.files.get(file.path)
        if not (row and row.photo) or row.companion or (turn := sidecar_turn(file, row.orientation)) == 1:
            continue
        with store.transaction():
            photo = store.photos[row.photo]
            change = compose(inverse(photo.turn), turn)
            seen = [face.detection for face in known_faces(store, photo.id) if len(face.detection.landmarks)]
            if change == 1 or not all(face.turned(change, photo.size).is_upright for face in seen):
                continue
            turn_photo(library, photo.id, turn)
        remake(store, library.thumbnails, photo.id)
        store.announce(Change(photos=frozenset([photo.id])))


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
            points = known.detection.turned(turn, before).landmarks
            store.embeddings.set_landmarks(known.id, points * np.divide(after, turned_size(before, turn)))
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
