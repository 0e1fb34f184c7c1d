"""Names and corrections outlive whatever happens to the files."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from faceorg import Library
from faceorg.library.browsing.browse import Browser
from faceorg.library.open_library import OpenLibrary
from faceorg.library.scanning.scan import read_folders
from faceorg.library.store.store import Store
from faceorg.library.store.thumbnails import Thumbnails
from faceorg.photos.picture import Picture
from faceorg.progress import silent

NAMED = {1: "Ann", 2: "Bob", 3: "Cy", 4: "Ann", 5: "Bob"}


@pytest.fixture
def folder(photos):
    """photo-0.jpg, 720 × 280, has faces 1 to 3; photo-1.jpg has 4 and 5."""
    for path in photos.glob("photo-[2-9].jpg"):
        path.unlink()
    return photos


@pytest.fixture
def library(folder, tmp_path, models):
    with Library(tmp_path / "library", models=models) as opened:
        opened.scan(folder)
        for faces in ([1, 4], [2, 5], [3]):
            opened.split(faces, NAMED[faces[0]])
        yield opened


@pytest.fixture
def store(library):
    with closing(Store(library.path)) as opened:
        yield opened


def names(library):
    return {face: person.name for person in library.people() if person.name for face in person.faces}


def centres(library):
    return np.array([(x + w / 2, y + h / 2) for x, y, w, h in (face.box for face in library.faces([1, 2, 3]))])


def tag(path, orientation, to=None):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    data, segment = path.read_bytes(), exif.tobytes()
    start = data.index(b"\xff\xe1")
    end = start + 2 + int.from_bytes(data[start + 2 : start + 4])
    path.unlink()
    (to or path).write_bytes(data[:start] + b"\xff\xe1" + (len(segment) + 2).to_bytes(2) + segment + data[end:])


def edit(path, how):
    with Image.open(path) as image:
        how(ImageOps.exif_transpose(image)).save(path, quality=80)


@pytest.mark.parametrize("by", ["tag", "pixels"])
@pytest.mark.parametrize("orientation", [1, 2, 3, 5, 6, 8])
def test_a_turned_photo_keeps_its_faces(library, folder, orientation, by):
    x, y = centres(library).T
    turned = {1: (x, y), 2: (720 - x, y), 3: (720 - x, 280 - y), 5: (y, x), 6: (280 - y, x), 8: (y, 720 - x)}
    tag(folder / "photo-0.jpg", orientation)
    if by == "pixels":
        edit(folder / "photo-0.jpg", lambda image: image)
    assert library.scan().missing == 0
    assert names(library) == NAMED
    np.testing.assert_allclose(centres(library).T, turned[orientation], atol=10)


def test_copies_that_are_turned_and_moved_at_once(library, folder):
    shutil.copy(folder / "photo-0.jpg", folder / "copy.jpg")
    library.scan()
    tag(folder / "photo-0.jpg", 6, folder / "moved.jpg")
    tag(folder / "copy.jpg", 6)
    library.scan()
    assert names(library) == NAMED


def test_files_that_take_each_others_names(library, folder):
    shutil.copy(folder / "photo-1.jpg", folder / "z.jpg")
    shutil.copy(folder / "photo-0.jpg", folder / "y.jpg")
    edit(folder / "photo-0.jpg", lambda image: image)
    library.scan()
    assert [face.path.name for face in library.faces([1])] == ["y.jpg"]
    assert names(library).items() >= NAMED.items()


def test_a_crop_keeps_the_faces_in_it_and_the_original_gets_all_back(library, folder):
    original = (folder / "photo-0.jpg").read_bytes()
    edit(folder / "photo-0.jpg", lambda image: image.crop((240, 0, 720, 280)))
    library.scan()
    assert names(library) == {face: name for face, name in NAMED.items() if face != 1}
    (folder / "photo-0.jpg").write_bytes(original)
    library.scan()
    assert names(library) == NAMED
    assert len(library.faces()) == 5


def test_a_drive_unplugged_and_mounted_elsewhere(library, folder, tmp_path, store):
    elsewhere = folder.rename(tmp_path / "elsewhere")
    folder.mkdir()
    assert [one.path for one in library.scan().skipped] == [folder]
    assert names(library) == NAMED
    folder.rmdir()
    assert library.scan(elsewhere).photos == 0
    assert library.scan().skipped == ()
    assert names(library) == NAMED
    assert {face.path.parent for face in library.faces()} == {elsewhere}


def test_a_person_outlives_the_cover_photo(library, folder):
    ann = library.people()[0]
    (cover,) = library.faces([Browser(library._open.store).summaries([ann.id])[0].cover])
    cover.path.unlink()
    library.scan()
    (now,) = Browser(library._open.store).summaries([ann.id])
    assert (now.name, {now.cover}) == ("Ann", {1, 4} - {cover.id})


def test_a_photo_in_the_cloud_keeps_its_faces(library, folder):
    (folder / "photo-0.jpg").rename(folder / ".photo-0.jpg.icloud")
    (folder / "film.mp4").touch()
    report = library.scan()
    assert (report.videos, report.placeholders, report.missing, report.skipped) == (1, 1, 0, ())
    assert names(library) == NAMED


def test_a_raw_file_and_its_jpeg_stand_in_for_each_other(library, folder):
    with Image.open(folder / "photo-0.jpg") as image:
        image.resize((1080, 420)).save(folder / "photo-0.NEF", "JPEG")  # the content decides how a file is read
    assert library.scan().photos == 0
    (folder / "photo-0.jpg").unlink()
    library.scan()
    assert names(library) == NAMED
    assert library.faces([1])[0].path.suffix == ".NEF"


def test_a_full_scan_keeps_faces_and_embeds_drawn_ones(library, store, models):
    library.dismiss([5])
    with store.transaction():
        store.run("DELETE FROM embeddings WHERE face = 2")
        store.run("UPDATE faces SET drawn = 1, x = x - 9, score = NULL WHERE id = 2")
    before = library.faces()
    with OpenLibrary(library.path, models) as opened:
        assert read_folders(opened, [], silent, full=True).photos == 2
    assert library.faces() == before
    assert store.column("SELECT face FROM embeddings") == [1, 2, 3, 4, 5]


def test_an_exclusion_hides_faces_until_it_is_lifted(library, store):
    store.set_setting("exclusions", ["*-0.JPG"])
    library.scan()
    assert names(library) == {4: "Ann", 5: "Bob"}
    store.set_setting("exclusions", [])
    library.scan()
    assert names(library) == NAMED


def test_a_forbidden_file_is_read_once_it_is_allowed(library, folder, monkeypatch):
    def forbid(_path):
        raise PermissionError(13, "Permission denied")

    Image.new("RGB", (50, 50)).save(folder / "new.png")
    with monkeypatch.context() as patch:
        patch.setattr(Picture, "open", forbid)
        assert [one.reason for one in library.scan().skipped] == ["it cannot be read: Permission denied"]
    assert library.scan().photos == 1


def spoil_rows(file):
    with closing(sqlite3.connect(file)) as db:
        db.executescript("UPDATE faces SET jpeg = x'00' WHERE id = 2; DELETE FROM photos WHERE id = 2")


@pytest.mark.parametrize(
    "spoil",
    [
        spoil_rows,
        lambda file: file.unlink(),
        lambda file: file.write_bytes(b"junk" * 999),
        lambda file: file.write_bytes(file.read_bytes()[:20000]),
    ],
)
def test_thumbnails_are_made_again(library, spoil):
    library._open.thumbnails.close()
    spoil(library.path / "thumbnails.db")
    library.scan()
    with closing(Thumbnails(library.path)) as thumbnails:
        made = [*map(thumbnails.face, NAMED), *map(thumbnails.photo, (1, 2))]
    assert [jpeg[:2] for jpeg in made] == [b"\xff\xd8"] * 7
