"""Exported copies carry the library's names. exiftool and a fresh library are the oracles."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from faceorg import Library
from faceorg.cli import main
from faceorg.errors import Cancelled, InputError

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")
NAMES = ["Ann <&>", "Zoë"]
CAPTION = "Tea & <cake>"


def tags(path):
    done = subprocess.run(["exiftool", "-j", "-n", "-struct", "-G0", path], capture_output=True, check=True)
    return json.loads(done.stdout)[0]


def left_to_right(library):
    """Return the name of each face."""
    names = {face: person.name for person in library.people() for face in person.faces}
    return [names.get(face.id) for face in sorted(library.faces(), key=lambda face: face.box[0])]


@pytest.fixture
def named(tmp_path, photos, models):
    """Return a function that makes a library of one photo of two people, stored on its side, and turned upright."""
    opened = []

    def make(suffix="jpg"):
        (folder := tmp_path / "in").mkdir()
        exif = Image.Exif()
        exif[ExifTags.Base.Make] = "Acme"
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2021:02:15 12:00:00"
        with Image.open(photos / "photo-1.jpg") as image:
            image.transpose(Image.Transpose.ROTATE_90).save(folder / f"a.{suffix}", exif=exif.tobytes())
        opened.append(library := Library(tmp_path / "one", models=models))
        library.scan(folder)
        [photo] = library.photos()
        boxes = [face.box for face in library.faces()]
        if len(boxes) < 2 or abs(boxes[0][0] - boxes[1][0]) < abs(boxes[0][1] - boxes[1][1]):
            library.rotate([photo.id], 90)
        for face, name in zip(sorted(library.faces(), key=lambda face: face.box[0]), NAMES, strict=True):
            library.split([face.id], name)
        library.set_rating([photo.id], 4)
        library.set_caption([photo.id], CAPTION)
        library.set_date([photo.id], "1998-12")
        return library, [photo.id]

    yield make
    for library in opened:
        library.close()


@pytest.mark.parametrize(
    ("suffix", "size"), [("jpg", None), ("png", None), ("webp", None), ("tif", None), ("jpg", 400)]
)
def test_a_fresh_library_reads_what_was_said(named, tmp_path, models, suffix, size):
    library, photo = named(suffix)
    original = (tmp_path / "in" / f"a.{suffix}").read_bytes()
    report = library.export_photos(tmp_path / "out", photo, size=size)
    assert (len(report.created), report.skipped) == (1, [])
    assert (tmp_path / "out" / f"a.{suffix}.xmp").exists() == (suffix == "tif")
    assert (tmp_path / "in" / f"a.{suffix}").read_bytes() == original
    assert library.export_photos(tmp_path / "out", photo, size=size).unchanged == 1
    with Library(tmp_path / "fresh", models=models) as fresh:
        fresh.scan(tmp_path / "out")
        assert left_to_right(fresh) == NAMES
        [copy] = fresh.photos()
        assert (copy.rating, copy.caption, copy.date_precision) == (4, CAPTION, "month")
        assert copy.taken == library.photos()[0].taken


@needs_exiftool
@pytest.mark.parametrize(("suffix", "size"), [("jpg", None), ("png", None), ("webp", None), ("jpg", 240)])
def test_exiftool_finds_the_boxes_of_the_copy(named, tmp_path, suffix, size):
    library, photo = named(suffix)
    library.set_date(photo, "1998-12-25 16:30")
    [copy] = library.export_photos(tmp_path / "out", photo, size=size).created
    found = tags(copy)
    assert not [key for key in found if "Warning" in key or "Error" in key]
    regions = {region["Name"]: region["Area"] for region in found["XMP:RegionInfo"]["RegionList"]}
    assert found["XMP:Subject"] == NAMES
    assert (found["XMP:Rating"], found["EXIF:DateTimeOriginal"]) == (4, "1998:12:25 16:30:00")
    with Image.open(copy) as image, Image.open(tmp_path / "in" / f"a.{suffix}") as original:
        assert ImageOps.exif_transpose(image).size == ((240, 140) if size else (480, 280))
        stated = found["XMP:RegionInfo"]["AppliedToDimensions"]
        assert (stated["W"], stated["H"]) == image.size
        if size:
            assert [regions[name]["X"] for name in NAMES] == pytest.approx([0.25, 0.75], abs=0.06)
        else:
            assert [regions[name]["Y"] for name in NAMES] == pytest.approx([0.75, 0.25], abs=0.06)
            assert (found["EXIF:Orientation"], found["EXIF:Make"]) == (6, "Acme")
            assert np.array_equal(image, original)


def test_a_corrected_name_does_not_travel_on(named, tmp_path, models):
    library, photo = named()
    library.export_photos(tmp_path / "out", photo)
    with Library(tmp_path / "fresh", models=models) as fresh:
        fresh.scan(tmp_path / "out")
        fresh.rename(next(person.id for person in fresh.people() if person.name == "Zoë"), "Bea")
        fresh.set_caption(fresh.photos(), "")
        [copy] = fresh.export_photos(tmp_path / "again", fresh.photos()).created
    data = copy.read_bytes()
    assert (b"Bea" in data, "Zoë".encode() in data, b"cake" in data) == (True, False, False)


def test_nothing_is_overwritten_and_bad_requests_are_refused(named, tmp_path):
    library, photo = named()
    (out := tmp_path / "out").mkdir()
    (out / "A.JPG").write_text("mine")
    (out / "a (2).jpg.xmp").write_text("another photo's")
    assert library.export_photos(out, photo).created == [out / "a (3).jpg"]
    assert (out / "A.JPG").read_text() == "mine"
    for folder in (tmp_path / "in" / "new", tmp_path / "one" / "new", out / "A.JPG"):
        with pytest.raises(InputError, match="Cannot export to"):
            library.export_photos(folder, photo)
    with pytest.raises(InputError, match="number of pixels"):
        library.export_photos(out, photo, size=0)

    def cancel(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        library.export_photos(tmp_path / "none", photo, progress=cancel)
    assert not (tmp_path / "none").exists()
    library.create_album("Trip", photo)
    options = ["--library", str(tmp_path / "one"), "--album", "trip", "--size", "100", "--out", str(tmp_path / "cli")]
    assert main(["export", "photos", *options]) == 0
    with Image.open(tmp_path / "cli" / "a.jpg") as image:
        assert image.size == (100, 58)
    (tmp_path / "in" / "a.jpg").write_bytes(b"edited")
    assert [one.reason for one in library.export_photos(out, photo).skipped] == ["it has changed since the last scan"]
