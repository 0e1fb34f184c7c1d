"""Tell whether a changed file still shows a known photo, and move that photo's boxes to fit it.

A turn is one of EXIF's eight orientations: what to do to the earlier picture to get the later one.
"""

import io
from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from faceorg.geometry import CLOCKWISE, ORIENTATIONS, compose, inverse, turned_array, turned_image, turned_size
from faceorg.library.importing.sidecars import is_exported_turn
from faceorg.library.journal.turning import turn_photos
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Change, FaceId, PhotoId
from faceorg.library.scanning.matching import known_faces
from faceorg.library.scanning.searching import Searched, sidecar_turn
from faceorg.library.thumbnails import remake
from faceorg.photos.walk import PhotoFile

_SIDE = 32  # of the grey copies that are compared
_SAME_PICTURE = 0.97  # their correlation
_SAME_SHAPE = 0.03  # how far the aspect ratios may differ
_SOMEONE_ELSE = 0.25  # a cosine below which two faces in the same place are two people

_CROP_SIDE = 56  # of the grey copy in which a crop is looked for
_SMALLEST_CROP, _CROP_SIZES = 0.35, 28  # as a share of the photo's side; and how many sizes are tried
_FEWEST_PIXELS = 12  # on a side of the crop, below which it would fit anything
_SAME_SCENE = 0.8  # the correlation of their details, which stays under 0.6 for unrelated photos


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
    faces = sorted(turn_photos(store, [photo], compose(inverse(old.turn), turn)).boxes)
    library.thumbnails.discard_faces(faces)
    store.announce(Change(boxes=frozenset(faces), photos=frozenset([photo])))
    return faces


def follow_sidecars(library: OpenLibrary, files: Iterable[PhotoFile]) -> None:
    """Turn known photos as their changed sidecars say, unless the user has, or a face would not be upright."""
    store = library.store
    for file in files:
        row = store.files.get(file.path)
        if not (row and row.photo) or row.companion or (turn := sidecar_turn(file, row.orientation)) == 1:
            continue
        with store.transaction():
            photo = store.photos[row.photo]
            change = compose(inverse(photo.turn), turn)
            seen = [face.detection for face in known_faces(store, photo.id) if len(face.detection.landmarks)]
            if store.turns.degrees(photo.id) is not None or is_exported_turn(store, photo.id, turn):
                continue
            if change == 1 or not all(face.turned(change, photo.size).is_upright for face in seen):
                continue
            turn_photo(library, photo.id, turn)
        remake(store, library.thumbnails, photo.id)
        store.announce(Change(photos=frozenset([photo.id])))


def turn_of_crop(library: OpenLibrary, earlier: int, new: Searched) -> int | None:
    """Return the turn from a known photo to a new picture if one is a cropped or retouched copy of the other."""
    try:
        old, picture = (_opened(jpeg) for jpeg in (library.thumbnails.photo(earlier) or b"", new.thumbnail))
    except OSError:
        return None
    for turn in CLOCKWISE.values():
        turned = turned_image(old, turn)
        if _best_fit(picture, turned) >= _SAME_SCENE or _best_fit(turned, picture) >= _SAME_SCENE:
            return turn
    return None


def _best_fit(part: Image.Image, whole: Image.Image) -> float:
    """Return the highest correlation between the details of `part`, at any size, and any piece of `whole`."""
    scale = _CROP_SIDE / max(whole.size)
    scene = _details(whole, scale)
    largest, best = scale * min(whole.width / part.width, whole.height / part.height), 0.0
    for share in np.geomspace(1, _SMALLEST_CROP, _CROP_SIZES):
        piece = _details(part, largest * share)[1:-1, 1:-1]  # a blur has nothing to go by at the edge
        if min(piece.shape) < _FEWEST_PIXELS:
            break
        piece = piece - piece.mean()
        windows = sliding_window_view(scene, piece.shape)
        lengths = np.sqrt(np.einsum("yxij,yxij->yx", windows, windows)) * np.linalg.norm(piece)
        best = max(best, float((np.einsum("yxij,ij->yx", windows, piece) / (lengths + 1)).max()))
    return best


def _details(grey: Image.Image, scale: float) -> NDArray[np.float32]:
    """Return a small copy without its broad shades, in which any two skies would look alike."""
    small = grey.resize([max(1, round(side * scale)) for side in grey.size], Image.Resampling.BILINEAR)
    fine, broad = (np.array(small.filter(ImageFilter.GaussianBlur(radius)), np.float32) for radius in (0.6, 1.5))
    return fine - broad


def _opened(jpeg: bytes) -> Image.Image:
    return Image.open(io.BytesIO(jpeg), formats=["JPEG"]).convert("L")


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
    image = _opened(jpeg)
    grid = np.array(image.resize((_SIDE, _SIDE), Image.Resampling.BILINEAR), np.float64)
    grid -= grid.mean()
    return grid / (np.linalg.norm(grid) or 1), image.size
