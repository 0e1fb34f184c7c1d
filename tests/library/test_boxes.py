import math
import shutil
from pathlib import Path

import pytest
from PIL import Image

from faceorg import Library
from faceorg.errors import InputError
from faceorg.library.browsing import timeline
from faceorg.library.browsing.browse import Browser
from faceorg.library.store import check
from tests.thumbnails import face_thumbnails

CORNER = (2.0, 3.0, 30.0, 30.0)


@pytest.fixture
def scanned(tmp_path, photos, models):
    with Library(tmp_path / "library", models=models) as library:
        library.scan(photos)
        yield library
    assert check.faults(library._open.store.file) == []


def grouping(library, without=None):
    return {frozenset(person.faces) - {without} for person in library.people()} - {frozenset()}


def test_a_drawn_face_is_one_step_and_leaves_no_trace_when_undone(scanned):
    before, first = scanned.faces(), scanned.faces()[0]
    drawn = scanned.draw_face(first.photo, CORNER, " Gran ")
    [face] = after = scanned.faces([drawn])
    assert (face.box, face.confirmed, scanned.people()[0].name) == (CORNER, True, "Gran")
    assert [(each.kind, each.faces) for each in scanned.corrections()] == [("draw", [drawn])]
    assert scanned._open.thumbnails.face(drawn) == face_thumbnails(first.path, [CORNER])[0]
    scanned.undo()
    assert scanned.faces() == before
    assert Browser(scanned._open.store).dismissed() == []
    scanned.redo()
    assert scanned.faces([drawn]) == after


def test_the_back_of_a_head_changes_no_group_and_teaches_nothing(scanned):
    before, first = grouping(scanned), scanned.faces()[0]
    drawn = scanned.draw_face(first.photo, CORNER, first.person)
    with scanned._open.store.transaction():
        scanned._open.store.run("UPDATE faces SET needs_grouping = 1")
    scanned.scan(full=True)
    assert scanned.person_of(drawn) == first.person
    assert grouping(scanned, without=drawn) == before
    assert scanned._open.store.column("SELECT face FROM embeddings WHERE face = ?", drawn) == []
    assert scanned.untried_examples() == 0
    question = scanned.next_question()
    assert question is None or all(drawn not in faces for faces in question.candidates)


def test_a_fixed_box_keeps_its_embedding_and_outlives_a_full_scan(scanned):
    before, vectors = scanned.faces(), scanned._open.store.rows("SELECT * FROM embeddings")
    face = before[0]
    scanned.move_box(face.id, face.box)
    assert scanned.corrections() == []
    scanned.move_box(face.id, CORNER)
    scanned.scan(full=True)
    assert [each.box for each in scanned.faces()] == [CORNER] + [each.box for each in before[1:]]
    assert scanned._open.store.rows("SELECT * FROM embeddings") == vectors
    assert scanned._open.thumbnails.face(face.id) == face_thumbnails(face.path, [CORNER])[0]
    assert scanned.undo().kind == "box"
    assert scanned.faces() == before
    assert scanned._open.thumbnails.face(face.id) == face_thumbnails(face.path, [face.box])[0]


def test_undo_and_redo_follow_a_photo_that_was_turned(scanned):
    face = scanned.faces()[0]
    x, y, width, height = face.box
    scanned.move_box(face.id, (x + 9, y, width, height))
    with Image.open(face.path) as image:
        turned = image.transpose(Image.Transpose.ROTATE_270)
    turned.save(face.path, quality=90)
    scanned.scan()
    scanned.undo()
    assert scanned.faces([face.id])[0].box == pytest.approx((280 - y - height, x, height, width))
    scanned.redo()
    assert scanned.faces([face.id])[0].box == pytest.approx((280 - y - height, x + 9, height, width))


def test_a_box_moves_while_its_file_is_away_and_the_next_scan_cuts_its_thumbnail(scanned, tmp_path):
    face = scanned.faces()[0]
    away = face.path.rename(tmp_path / "away")
    scanned.move_box(face.id, CORNER)
    assert scanned._open.thumbnails.face(face.id) is None
    away.rename(face.path)
    scanned.scan()
    assert scanned._open.thumbnails.face(face.id) == face_thumbnails(face.path, [CORNER])[0]


def test_bad_boxes_and_ids_change_nothing(scanned):
    face = scanned.faces()[0]
    rows = scanned._open.store.rows("SELECT * FROM faces")
    outside = [(-1, 0, 9, 9), (0, 272, 9, 9), (712, 0, 9, 9), (0, 0, 0, 9), (20, 20, -9, 9)]
    for box in [*outside, (0, 0, math.nan, 9), (0, 0, 10**400, 9), (1, 2, 3), "1234", None]:
        with pytest.raises(InputError, match="box"):
            scanned.draw_face(face.photo, box)
        with pytest.raises(InputError, match="box"):
            scanned.move_box(face.id, box)
    with pytest.raises(InputError, match="photo 999"):
        scanned.draw_face(999, CORNER)
    with pytest.raises(InputError, match="no person 999"):
        scanned.draw_face(face.photo, CORNER, 999)
    with pytest.raises(InputError, match="no face 999"):
        scanned.move_box(999, CORNER)
    assert scanned._open.store.rows("SELECT * FROM faces") == rows


def test_the_timeline_counts_a_copy_once_and_stops_at_the_scanned_folder(scanned, photos):
    (photos / "a" / "b").mkdir(parents=True)
    shutil.copy(photos / "photo-3.jpg", photos / "a" / "b")
    scanned.scan()
    assert timeline.tiles(scanned._open)["day"].tolist() == [20210015 + 100 * month for month in range(10, 0, -1)]
    counts = {folder.relative_to(photos): len(inside) for folder, inside in timeline.folders(scanned._open).items()}
    assert counts == {Path(): 10, Path("a"): 1, Path("a/b"): 1}
