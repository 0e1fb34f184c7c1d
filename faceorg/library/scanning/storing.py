"""Put what was found in a photo into the catalogue, so that each face that was there before keeps its id.

Names and corrections hang on face ids, so that is all it takes to keep them. Call inside a transaction.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from faceorg.library.corrections.boxes import UNDRAWN, carry_over
from faceorg.library.scanning.reading import Searched
from faceorg.library.scanning.rotation import turn_between_tags, turn_between_thumbnails, turned_points
from faceorg.library.store.database import Catalogue
from faceorg.library.store.forgotten_boxes import blanks_in
from faceorg.library.store.thumbnails import Thumbnails
from faceorg.vision.backends.yunet import Detection
from faceorg.vision.finder import FoundFace

INCOMPLETE = "incomplete photos"
"""The setting that lists photos whose faces went to a cropped version. They are searched again if they return."""

_SAME_SHOT = 0.8  # the cosine of one face before and after an edit
_SOMEONE_ELSE = 0.25


class Stored(NamedTuple):
    photo: int
    portraits: list[tuple[int, bytes]]
    turned: list[int]  # faces whose thumbnails are out of date


class _Face(NamedTuple):
    id: int
    box: Detection
    vector: bytes | None

    def cosine(self, found: FoundFace) -> float | None:
        if self.vector is None or len(old := np.frombuffer(self.vector, "<f4")) != len(found.embedding):
            return None
        return float(old @ found.embedding / (np.linalg.norm(old) * np.linalg.norm(found.embedding) or 1))


def store(catalogue: Catalogue, thumbnails: Thumbnails, content: str, new: Searched, earlier: int | None) -> Stored:
    """`earlier` is a photo that no file holds any more, and of which this one may be a new version."""
    photo, turned = catalogue.value("SELECT id FROM photos WHERE content = ?", content), []
    if photo is None and earlier and (turn := _turn(catalogue, thumbnails, earlier, content, new)):
        photo, turned = earlier, _turn_faces(catalogue, earlier, turn, new)
        catalogue.run("DELETE FROM files WHERE photo = ?", photo)
        sql = "UPDATE photos SET content = ?, width = ?, height = ? WHERE id = ?"
        catalogue.run(sql, content, new.width, new.height, photo)
    if photo is None:
        sql = "INSERT INTO photos (content, width, height, taken) VALUES (?, ?, ?, ?)"
        photo = catalogue.run(sql, content, new.width, new.height, new.taken)
    else:
        _note_incomplete(catalogue, photo, incomplete=False)
    forgotten = _forgotten(catalogue, photo, [found for found, _ in new.faces])
    wanted = [(found, portrait) for found, portrait in new.faces if found not in forgotten]
    faces = _place(catalogue, photo, [found for found, _ in wanted], earlier)
    drawn = catalogue.column("SELECT id FROM faces WHERE photo = ? AND drawn", photo)  # not cut round a detection
    portraits = {face: portrait for face, (_, portrait) in zip(faces, wanted, strict=True) if face not in drawn}
    return Stored(photo, list(portraits.items()), sorted({*turned, *faces} - portraits.keys()))


def _turn(catalogue: Catalogue, thumbnails: Thumbnails, earlier: int, content: str, new: Searched) -> int | None:
    """None unless the two show the same picture."""
    old_hash, _, old_tag = catalogue.value("SELECT content FROM photos WHERE id = ?", earlier).partition("/")
    new_hash, _, new_tag = content.partition("/")
    if old_hash == new_hash:
        return turn_between_tags(int(old_tag), int(new_tag))
    turn = turn_between_thumbnails(thumbnails.photo(earlier) or b"", new.thumbnail)
    if turn == 1:  # from a tripod, two shots can look alike with other people in them
        scale = new.width / catalogue.value("SELECT width FROM photos WHERE id = ?", earlier)
        for old in _faces(catalogue, earlier):
            cosines = [old.cosine(one) for one, _ in new.faces if one.detection.overlaps(old.box.placed(scale))]
            if cosines and all(cosine is not None and cosine < _SOMEONE_ELSE for cosine in cosines):
                return None
    return turn


def _turn_faces(catalogue: Catalogue, photo: int, turn: int, new: Searched) -> list[int]:
    (before,) = catalogue.rows("SELECT width, height FROM photos WHERE id = ?", photo)
    after = new.width, new.height
    if turn == 1 and before == after:
        return []

    def turned(box: Sequence[float]) -> list[float]:
        corners = turned_points(np.cumsum([box[:2], box[2:]], axis=0), turn, before, after)
        return [*corners.min(axis=0).tolist(), *np.ptp(corners, axis=0).tolist()]

    faces = _faces(catalogue, photo)
    for face, box, _ in faces + _blanks(catalogue, photo):
        carry_over(catalogue, face, turned)
        for table, key in (("faces", "id"), ("blanks", "face")):
            sql = f"UPDATE {table} SET x = ?, y = ?, width = ?, height = ? WHERE {key} = ?"
            catalogue.run(sql, *turned((box.x, box.y, box.width, box.height)), face)
        if len(box.landmarks):
            points = turned_points(box.landmarks.astype(np.float64), turn, before, after)
            points = points[[1, 0, 2, 4, 3]] if turn in (2, 4, 5, 7) else points  # a mirror swaps left and right
            catalogue.run("UPDATE embeddings SET landmarks = ? WHERE face = ?", points.astype("<f4").tobytes(), face)
        catalogue.run("DELETE FROM next_embeddings WHERE face = ?", face)
    return [face.id for face in faces]


def _place(catalogue: Catalogue, photo: int, found: list[FoundFace], earlier: int | None) -> list[int]:
    """The id of each: of the face that it overlaps, else of the same face in `earlier`, else a new one."""
    undrawn = catalogue.column("SELECT id FROM faces WHERE photo = ? AND dismissed = ?", photo, UNDRAWN)
    known = [old for old in _faces(catalogue, photo) if old.id not in undrawn]
    here = _paired([(_overlap(old.box, new.detection), old, new) for old in known for new in found])
    donors = _faces(catalogue, earlier) if earlier and earlier != photo else []
    alike = [((old.cosine(new) or 0) - _SAME_SHOT, old, new) for old in donors for new in found if new not in here]
    moved = _paired(alike)
    if moved and earlier:
        _note_incomplete(catalogue, earlier, incomplete=True)
    faces = []
    for new in found:
        seen, old = new.detection, here.get(new) or moved.get(new)
        values = photo, seen.x, seen.y, seen.width, seen.height, seen.score
        better = old is None or old.vector is None or new in moved or seen.score > old.box.score
        if old is None:
            face = catalogue.run("INSERT INTO faces (photo, x, y, width, height, score) VALUES (?,?,?,?,?,?)", *values)
        elif (face := old.id) and better:
            sql = "UPDATE faces SET photo = ?, x = ?, y = ?, width = ?, height = ? WHERE id = ? AND (? OR NOT drawn)"
            catalogue.run(sql, *values[:-1], face, new in moved)
            catalogue.run("UPDATE faces SET score = ? WHERE id = ?", seen.score, face)
            catalogue.run("UPDATE faces SET fresh = 1 WHERE id = ? AND ?", face, old.vector is None)
            catalogue.run("DELETE FROM next_embeddings WHERE face = ?", face)
        if better:
            vector, landmarks = (array.astype("<f4").tobytes() for array in (new.embedding, seen.landmarks))
            sql = "INSERT OR REPLACE INTO embeddings (face, vector, landmarks) VALUES (?, ?, ?)"
            catalogue.run(sql, face, vector, landmarks)
        if new in moved:  # in a cropped version, the detection is the only box that is known to fit
            carry_over(catalogue, face, partial(lambda box, _: box, values[1:5]))
        faces.append(face)
    return faces


def _paired(scored: list[tuple[float, _Face, FoundFace]]) -> dict[FoundFace, _Face]:
    """One to one, best first, among the pairs that score above 0."""
    pairs: dict[FoundFace, _Face] = {}
    for _, old, new in sorted((pair for pair in scored if pair[0] > 0), key=lambda pair: -pair[0]):
        if new not in pairs and all(old.id != taken.id for taken in pairs.values()):
            pairs[new] = old
    return pairs


def _overlap(old: Detection, new: Detection) -> float:
    """0 for two faces; else higher the nearer their centres are."""
    if old.landmarks.shape == new.landmarks.shape and np.abs(old.landmarks - new.landmarks).max() < new.width / 10:
        return 2  # the same face, wherever the user has moved its box
    return 1 / (1 + float(np.hypot(*np.subtract(old.centre, new.centre)))) if old.overlaps(new) else 0


def _faces(catalogue: Catalogue, photo: int) -> list[_Face]:
    sql = """SELECT id, x, y, width, height, coalesce(score, 0), vector, coalesce(landmarks, x'')
             FROM faces LEFT JOIN embeddings ON face = id WHERE photo = ? AND x IS NOT NULL"""
    return [
        _Face(face, Detection(x, y, width, height, score, np.frombuffer(points, "<f4").reshape(-1, 2)), vector)
        for face, x, y, width, height, score, vector, points in catalogue.rows(sql, photo)
    ]


def _blanks(catalogue: Catalogue, photo: int) -> list[_Face]:
    points = np.empty((0, 2), np.float32)
    return [_Face(face, Detection(*box, 0, points), None) for face, box in blanks_in(catalogue, photo).items()]


def _forgotten(catalogue: Catalogue, photo: int, found: list[FoundFace]) -> list[FoundFace]:
    """Those that fit a blank better than any known face."""
    if not (blanks := _blanks(catalogue, photo)):
        return []
    places = _faces(catalogue, photo) + blanks
    pairs = _paired([(_overlap(old.box, new.detection), old, new) for old in places for new in found])
    return [new for new, old in pairs.items() if any(old is blank for blank in blanks)]


def _note_incomplete(catalogue: Catalogue, photo: int, *, incomplete: bool) -> None:
    photos = set(catalogue.setting(INCOMPLETE, []))
    if (photo in photos) != incomplete:
        catalogue.set_setting(INCOMPLETE, sorted(photos ^ {photo}))
