import json
import os
import shutil
from datetime import UTC, datetime

import pytest
from PIL import ExifTags, Image

from faceorg.gui.backend.window_library import WindowLibrary
from faceorg.library.agent.agent import Agent
from faceorg.library.browsing import timeline
from faceorg.library.importing.dates import set_catalogue_dates

MODIFIED = 1_700_000_000
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:e="http://ns.adobe.com/exif/1.0/" e:DateTimeOriginal="{}"/></rdf:RDF></x:xmpmeta>"""


@pytest.fixture
def root(tmp_path):
    (folder := tmp_path / "2011 temporary" / "photos").mkdir(parents=True)
    return folder


@pytest.fixture
def library(tmp_path, root, models):
    """A library of one undated photo, a.jpg."""
    save(root / "a.jpg")
    with WindowLibrary(tmp_path / "library", models, Agent()) as library:
        library.scan(root)
        yield library


def save(path, original=None):
    exif = Image.Exif()
    if original:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = original
    Image.new("RGB", (64, 64), "teal").save(path, exif=exif)
    os.utime(path, (MODIFIED, MODIFIED))


def rescanned(library):
    assert library.scan().photos == 0
    [photo] = library.photos()
    return photo.date_source, timeline.date_in_words(library.open, photo.id)


def test_a_date_follows_the_file_and_its_sidecars(library, root):
    assert (library.photos()[0].taken, *rescanned(library)) == (MODIFIED, "file time", "Undated")
    save(root / "a.jpg", "2020:08:21 17:00:00")
    assert rescanned(library) == ("EXIF", "21 August 2020, 17:00")
    (root / "a.jpg.json").write_text(json.dumps({"photoTakenTime": {"timestamp": "490190400"}}))
    assert rescanned(library) == ("Takeout", "14 July 1985, 12:00")
    for written, shown in (("1965", "1965"), ("1965-05", "May 1965"), ("1965-05-02", "2 May 1965")):
        (root / "a.jpg.xmp").write_text(XMP.format(written))
        assert rescanned(library) == ("sidecar", shown)
    (root / "a.jpg.xmp").unlink()
    (root / "a.jpg.json").unlink()
    assert rescanned(library) == ("EXIF", "21 August 2020, 17:00")


def test_a_date_follows_moves_and_copies(library, root):
    (root / "1998 Christmas").mkdir()
    moved = (root / "a.jpg").rename(root / "1998 Christmas" / "a.jpg")
    guess = ("folder name", "1998 (a guess from the folder name)")
    assert rescanned(library) == guess
    assert timeline.tiles(library.open)["day"].tolist() == [19980000]
    save(root / "b.jpg", "2020:08:21 17:00:00")
    shutil.copy(moved, root / "IMG-20210304-WA0012.jpg")
    assert rescanned(library) == ("EXIF", "21 August 2020, 17:00")
    (root / "b.jpg").unlink()
    assert rescanned(library) == ("file name", "4 March 2021")
    (root / "IMG-20210304-WA0012.jpg").unlink()
    assert rescanned(library) == guess


def test_a_broken_takeout_sidecar_is_listed_at_every_scan(library, root):
    (root / "a.jpg.json").write_text('{"photoTakenTime": {"timest')
    for _ in range(2):
        [skipped] = library.scan().skipped
        assert (skipped.path.name, "not valid JSON" in skipped.reason) == ("a.jpg.json", True)


def test_a_catalogues_date_survives_the_file_and_the_users_survives_both(library, root):
    store, [photo] = library.open.store, library.photos()
    assert set_catalogue_dates(store, {photo.id: MODIFIED + 3600}) == set()
    assert set_catalogue_dates(store, {photo.id: datetime(1985, 7, 14, 12, tzinfo=UTC).timestamp()}) == {photo.id}
    save(root / "a.jpg", "2020:08:21 17:00:00")
    assert rescanned(library) == ("catalogue", "14 July 1985, 12:00")
    with store.transaction():
        store.photos.update([photo.id], taken=0, date_source="user", date_precision="year")
    (root / "a.jpg.xmp").write_text(XMP.format("1965"))
    assert rescanned(library) == ("user", "1970")


def test_corrected_exif_beats_sidecars_that_repeat_its_former_date(library, root):
    save(root / "a.jpg", "2020:08:21 17:00:00")
    (root / "a.jpg.xmp").write_text(XMP.format("2020-08-21T17:00:00"))
    (root / "a.jpg.json").write_text(json.dumps({"photoTakenTime": {"timestamp": "1598022000"}}))  # 15:00 in UTC
    assert rescanned(library) == ("EXIF", "21 August 2020, 17:00")
    for year in (1985, 1986):
        save(root / "a.jpg", f"{year}:07:14 12:00:00")
        os.utime(root / "a.jpg", (MODIFIED, MODIFIED + year))
        assert rescanned(library) == ("EXIF", f"14 July {year}, 12:00")
    save(root / "a.jpg")
    assert rescanned(library) == ("sidecar", "21 August 2020, 17:00")


def test_a_copy_with_an_unknown_ending_takes_its_originals_date_if_it_has_none(library, root):
    Image.new("RGB", (64, 64), "red").save(root / "a-breytt.jpg")
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = "2020:08:21 17:00:00"
    Image.new("RGB", (64, 64), "blue").save(root / "a-cake.jpg", exif=exif)
    library.scan()
    (root / "a.jpg.json").write_text(json.dumps({"photoTakenTime": {"timestamp": "490190400"}}))
    library.scan()
    sources = {photo.path.name: photo.date_source for photo in library.photos()}
    assert sources == {"a.jpg": "Takeout", "a-breytt.jpg": "Takeout", "a-cake.jpg": "EXIF"}
