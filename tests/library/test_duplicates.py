"""Near copies are found, bursts are not, and names are shared between copies."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from PIL import ExifTags, Image, ImageDraw, ImageEnhance

from faceorg import Library
from faceorg.errors import InputError


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def opened(tmp_path, models):
    with Library(tmp_path / "library", models=models) as library:
        yield library


def save(image, path, *, scale=1.0, quality=92, second=None, sub_second=None, orientation=1):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    if second is not None:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"2021:05:15 12:00:{second:02}"
    if sub_second:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.SubsecTimeOriginal] = sub_second
    image.resize((round(image.width * scale), round(image.height * scale))).save(path, quality=quality, exif=exif)


def sets(library):
    return [[library.photos([photo])[0].path.name for photo in photos] for photos in library.duplicates()]


def face_in(library, name):
    [face] = [face for face in library.faces() if face.path.name == name]
    return face


def name_in(library, name):
    person = face_in(library, name).person
    return next((one.name for one in library.people() if one.id == person), None)


@pytest.fixture
def pair(opened, folder, astronaut):
    save(astronaut, folder / "a.jpg", second=1)
    save(astronaut, folder / "b.jpg", scale=0.7, quality=70)
    opened.scan(folder)
    assert sets(opened) == [["a.jpg", "b.jpg"]]
    return opened


def test_altered_copies_are_found_with_the_best_first(opened, folder, astronaut):
    save(astronaut, folder / "sent.jpg", scale=0.6, quality=70)
    opened.scan(folder)
    save(astronaut.transpose(Image.Transpose.ROTATE_90), folder / "camera.jpg", second=1, orientation=6)
    save(astronaut, folder / "squeezed.jpg", quality=50)
    save(astronaut, folder / "converted.png")
    shutil.copy(folder / "sent.jpg", folder / "sent again.jpg")
    opened.scan()
    assert sets(opened) == [["camera.jpg", "converted.png", "squeezed.jpg", "sent again.jpg"]]


@pytest.mark.parametrize("tags", [{"second": 2}, {"second": 1, "sub_second": "50"}])
def test_a_copy_does_not_chain_frames_with_other_capture_times(opened, folder, astronaut, tags):
    save(astronaut, folder / "a.jpg", second=1, sub_second="25")
    save(astronaut, folder / "b.jpg", quality=91, **tags)
    save(astronaut, folder / "sent.jpg", scale=0.6)
    opened.scan(folder)
    assert sets(opened) in ([["a.jpg", "sent.jpg"]], [["b.jpg", "sent.jpg"]])


def test_a_blink_and_dark_blank_or_written_pictures_are_not_copies(opened, folder, astronaut):
    blink = astronaut.copy()
    for x in (203, 246):
        blink.paste(astronaut.crop((x - 10, 112, x + 10, 122)), (x - 10, 96))
    save(astronaut, folder / "open.jpg")
    save(blink, folder / "blink.jpg")
    for number, picture in enumerate((astronaut, astronaut.rotate(3))):
        save(ImageEnhance.Brightness(picture).enhance(0.04), folder / f"dark{number}.jpg")
        save(Image.new("L", (300, 200), number), folder / f"blank{number}.jpg")
        page = Image.new("RGB", (400, 800), "white")
        ImageDraw.Draw(page).text((20, 20), "Your ticket\n" * 20 + f"Seat {number}", "black", font_size=18)
        save(page, folder / f"page{number}.png")
    opened.scan(folder)
    assert sets(opened) == []


def test_a_name_reaches_the_copy_and_follows_corrections_in_the_same_undo_step(pair):
    before = pair.faces()
    pair.split([face_in(pair, "a.jpg").id], "Eileen")
    assert (name_in(pair, "b.jpg"), face_in(pair, "b.jpg").confirmed) == ("Eileen", True)
    pair.split([face_in(pair, "a.jpg").id], "Sally")
    assert name_in(pair, "b.jpg") == "Sally"
    pair.remove([face_in(pair, "a.jpg").id])
    assert face_in(pair, "b.jpg").person is None
    for _ in range(3):
        pair.undo()
    pair.scan()
    assert pair.faces() == before


def test_sharing_never_overrules_the_user(pair):
    pair.split([face_in(pair, "a.jpg").id], "Eileen")
    pair.split([face_in(pair, "b.jpg").id], "Sally")
    pair.scan()
    assert (name_in(pair, "a.jpg"), name_in(pair, "b.jpg")) == ("Eileen", "Sally")


def test_a_later_copy_gets_the_name_and_loses_it_with_undo(opened, folder, astronaut):
    save(astronaut, folder / "a.jpg")
    opened.scan(folder)
    opened.split([face_in(opened, "a.jpg").id], "Eileen")
    save(astronaut, folder / "b.jpg", scale=0.7)
    opened.scan()
    assert (name_in(opened, "b.jpg"), face_in(opened, "b.jpg").confirmed) == ("Eileen", True)
    opened.undo()
    assert (name_in(opened, "b.jpg"), face_in(opened, "b.jpg").confirmed) == (None, False)


def test_keeping_a_copy_hides_the_others_and_takes_over_what_was_said_of_them(pair):
    [[best, other]] = pair.duplicates()
    pair.create_album("Space", [other])
    pair.set_favourite([other])
    pair.set_rating([other], 4)
    pair.set_caption([other], "Before the flight")
    before = pair.photos()
    with pytest.raises(InputError, match="copies of each other"):
        pair.keep_copies([best, other])
    pair.keep_copies([best])
    [kept] = pair.album_photos("Space")
    assert (kept.id, kept.favourite, kept.rating, kept.caption) == (best, True, 4, "Before the flight")
    assert (pair.duplicates(), pair.photos([other])[0].hidden) == ([], True)
    pair.undo()
    assert (pair.photos(), [photo.id for photo in pair.album_photos("Space")]) == (before, [other])


def test_not_duplicates_outlasts_a_full_scan_and_can_be_undone(pair):
    found = pair.duplicates()
    pair.not_duplicates(found[0])
    pair.scan(full=True)
    assert pair.duplicates() == []
    pair.undo()
    assert pair.duplicates() == found


def execute(library, sql, *values):
    with closing(sqlite3.connect(library.path / "library.db")) as db, db:
        return db.execute(sql, values).fetchall()


@pytest.mark.parametrize(
    "change",
    ["UPDATE faces SET y = y + height WHERE id = ?", "UPDATE embeddings SET vector = zeroblob(512) WHERE face = ?"],
)
def test_a_name_needs_both_the_box_and_the_embedding_to_agree(pair, change):
    execute(pair, change, face_in(pair, "b.jpg").id)
    pair.split([face_in(pair, "a.jpg").id], "Eileen")
    assert name_in(pair, "b.jpg") is None


def test_a_library_without_fingerprints_gets_them_from_its_thumbnails(pair, monkeypatch):
    execute(pair, "DELETE FROM fingerprints")
    execute(pair, "UPDATE photos SET copy_set = NULL")
    monkeypatch.delattr("faceorg.photos.picture.Picture.open")
    pair.scan()
    assert sets(pair) == [["a.jpg", "b.jpg"]]


def test_forgetting_a_folder_leaves_no_fingerprint(pair, folder):
    pair.not_duplicates(pair.duplicates()[0])
    pair.forget_folder(folder)
    assert (execute(pair, "SELECT * FROM fingerprints"), pair.corrections()) == ([], [])
