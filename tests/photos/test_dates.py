import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceorg.errors import InputError
from faceorg.photos.dates import Evidence, best_date, shot_time
from faceorg.photos.picture import Picture
from faceorg.photos.takeout import Takeout, TakeoutFolder, read_takeout

MODIFIED, TAKEOUT = 1_700_000_000.5, 1_400_000_000
SIDECAR = json.dumps({"creationTime": {"timestamp": "1600000000"}, "photoTakenTime": {"timestamp": str(TAKEOUT)}})
UNDATED = (MODIFIED, "file time", "second")
CAMERA = {"original": "2020:08:21 23:00:07"}


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


def date(path="a.jpg", tags=None, **more):
    return best_date(Evidence([tags or {}], paths=[path.split("/")], file_times=[MODIFIED], **more))


def test_the_order_of_sources(encode, small):
    name, takeouts = "1998/IMG_20190501_093000.jpg", [Takeout(TAKEOUT)]
    scanned = Picture(encode(small, "JPEG", xmp=b"<photoshop:DateCreated>1965-05</photoshop:DateCreated>")).dates
    sidecars = [{"xmp original": "1964"}]
    assert date() == UNDATED
    assert date("1998/a.jpg") == (at("1998-01-01"), "folder name", "year")
    assert date(name, {"saved": "2022:01:02 03:04:05"}) == (at("2019-05-01 09:30"), "file name", "second")
    assert date(name, CAMERA) == (at("2020-08-21 23:00:07"), "EXIF", "second")
    assert date(name, CAMERA, takeouts=takeouts) == (TAKEOUT, "Takeout", "second")
    assert date(name, CAMERA | scanned, takeouts=takeouts) == (at("1965-05-01"), "XMP", "month")
    assert date(name, CAMERA | scanned, sidecars=sidecars) == (at("1964-01-01"), "sidecar", "year")
    assert date(name, CAMERA | scanned, sidecars=sidecars, catalogue=5e8) == (5e8, "catalogue", "second")
    assert shot_time(CAMERA | scanned) == at("2020-08-21 23:00:07")


@pytest.mark.parametrize(
    ("text", "source"),
    [
        *((text, "EXIF") for text in ("2020", "2020-08", "2020-08-21", "2020-08-21T00:00:00", "2020-08-21T23:00")),
        *((text, "EXIF") for text in ("2020-08-21T23:00:07.25+02:00", "2020-08-22T04:30:07Z", "1970-01-01T00:00:00Z")),
        ("2000-01-01T00:00:00", "EXIF"),
        *((text, "sidecar") for text in ("2019", "2020-07", "2020-08-21T22:00:07", "2020-08-20T23:00:07Z")),
    ],
)
def test_a_sidecar_counts_only_if_it_corrects_the_camera(text, source):
    assert date(tags=CAMERA, sidecars=[{"xmp original": text}]).source == source


def test_takeout_times_that_correct_nothing():
    in_utc, upload = Takeout(at("2020-08-22 06:00:07")), Takeout(1.6e9, 1.6e9 + 3)
    assert date(tags=CAMERA, takeouts=[in_utc]) == date(tags=CAMERA, takeouts=[upload]) == date(tags=CAMERA)
    assert date("IMG_20200821_230007.jpg", takeouts=[in_utc]).taken == at("2020-08-21 23:00:07")
    assert date("IMG-20150304-WA0012.jpg", takeouts=[upload]).source == "file name"
    assert date("Photos from 2020/a.jpg", takeouts=[upload]) == (1.6e9, "upload time", "second")


def test_corrected_exif_beats_what_still_has_the_scanners_date():
    scanned = {"original": "2020:08:21 17:00:00", "digitized": "2020:08:21 17:00:00"}
    corrected = scanned | {"original": "2021:07:14 12:00:00", "xmp original": "2020-08-21T17:00:00"}
    assert best_date(Evidence([scanned, corrected])) == (at("2021-07-14 12:00"), "EXIF", "second")


@pytest.mark.parametrize(
    ("clock", "source"),
    [
        *((clock, "file time") for clock in ("1970:01:01 00:03:09", "2000:01:01 00:00:00", "2099:05:05 05:05:05")),
        ("2000:01:01 00:12:45", "doubtful clock"),
        ("2008:01:01 00:00:00", "doubtful clock"),
        ("2008:01:01 00:04:10", "EXIF"),
        ("1985:01:01 00:00:00", "EXIF"),
    ],
)
def test_clocks_that_were_never_set(clock, source):
    assert date(tags={"original": clock, "saved": clock}).source == source
    assert date("20190501.jpg", {"original": clock}).source == ("EXIF" if source == "EXIF" else "file name")


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("a.jpg", "a.json"),
        ("a.JPG", "a.jpg.supplemental-metadata.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a-edited(1).jpg", "a.jpg(1).json"),
        ("a(1)-bearbeitet.jpg", "a.jpg(1).json"),
        ("a-modifie\u0301.jpg", "a.jpg.json"),
        ("a-ha editado.jpg", "a.jpg.json"),
        ("b-edited.jpg", "b.HEIC.json"),
        ("b-แก้ไข.jpg", "b.HEIC.json"),
        ("n" * 43 + "-edi.jpg", "n" * 43 + ".jp.json"),
        ("n" * 42 + "-bear.jpg", "n" * 42 + ".jpg.json"),
        ("a" * 35 + ".jpg", "a" * 35 + ".jpg.supple.json"),
        ("a" * 41 + ".jpg", "a" * 41 + ".jpg..json"),
        ("a" * 251 + ".jpg", "a" * 46 + ".json"),
    ],
    ids=lambda name: ascii(name[-20:]),
)
def test_takeout_namings(photo, sidecar):
    folder = TakeoutFolder([photo, sidecar, "b.HEIC"])
    assert folder.sidecar_of(photo) == sidecar
    assert [folder.sidecar_of(other) for other in ("a(3).jpg", "a-e.jpg", "b-cake.jpg")] == [None] * 3


def test_a_sidecar_that_two_photos_could_own_is_neithers():
    assert TakeoutFolder(["a.jpg", "a.png", "a.json"]).sidecar_of("a.jpg") is None


@pytest.mark.parametrize("value", ['"0"', '"NaN"', "1e99", "9" * 400, "null", "[]", '"soon"'], ids=range(7))
def test_a_sidecar_without_a_date_is_passed_over(tmp_path, value):
    (tmp_path / "a.jpg.json").write_text('{"photoTakenTime": {"timestamp": ' + value + "}}")
    assert date(takeouts=[read_takeout(tmp_path / "a.jpg.json")]) == UNDATED


@pytest.mark.parametrize("text", [SIDECAR[:-3], '{"photoTakenTime": ' + "[" * 99_999], ids=range(2))
def test_a_broken_sidecar_is_refused(tmp_path, text):
    (tmp_path / "a.jpg.json").write_text(text)
    with pytest.raises(InputError, match="not valid JSON"):
        read_takeout(tmp_path / "a.jpg.json")


def test_takeouts_people_are_tidied(tmp_path):
    names = ["Zoe\u0308\xa0Lee\0", "Zoë Lee", None, " ", "Ren\ufffd", "Ann"]
    (tmp_path / "a.jpg.json").write_text(json.dumps({"people": [{"name": name} for name in names]}))
    assert read_takeout(tmp_path / "a.jpg.json").people == ("Zoë Lee", "Ann")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_sidecar_that_an_editor_saved(tmp_path, encoding):
    (tmp_path / "a.jpg.json").write_text('{"title": "Zoë", ' + SIDECAR[1:], encoding)
    assert read_takeout(tmp_path / "a.jpg.json").taken == TAKEOUT


@pytest.mark.parametrize(
    "name",
    [
        "PXL_20210304_170607890.MP",
        "2021-03-04 17.06.07",
        "20210304170607",
        "Screenshot 2021-03-04 at 5.06.07\u202fPM",
        "Screenshot_2021-03-04-17-06-07-890_com.app",
        "Bildschirmfoto 2021-03-04 um 17.06.07",
        "Captura de pantalla 2021-03-04 a las 5.06.07 p. m.",
        "截屏2021-03-04 下午5.06.07",
        "WhatsApp Image 2021-03-04 at 17.06.07 (1)",
        "signal-2021-03-04-170607_002",
        "photo_2021-03-04_17-06-07",
        "photo_12@04-03-2021_17-06-07",
        "viber_image_2021-03-04_17-06-07-890",
        "微信图片_202103041706071",
        "mmexport1614877567890",
        "wx_camera_1614877567890",
        "FB_IMG_1614877567890",
        "FB_IMG_16148775678901234",
        "1614877567890",
    ],
)
def test_times_in_names(name):
    assert date(name + ".jpg") == (at("2021-03-04 17:06:07"), "file name", "second")


@pytest.mark.parametrize(
    "name",
    [
        "IMG-20210304-WA0012",
        "20210304_999999",
        "LINE_ALBUM_Trip_210304_1",
        "2021-03-04_0f8fad5b-d9cb-469f-a165-70867728950e-main",
        "4 March 2021",
        "04.03.2021",
    ],
)
def test_days_in_names(name):
    assert date(name + ".jpg") == (at("2021-03-04"), "file name", "day")


@pytest.mark.parametrize(
    "path",
    [
        *("20211304", "10420210304771_n", "DSC_2021", "04-03-2021", "20910304", "1614877567", "9781614877567"),
        *("Snapchat-1614877567", "Snapchat-20120304", "received_1614877567890123", "20120304_1015512345678_123_n"),
        *("20120304-d9cb-469f-a165-70867728950e", "IMG-ab20120304cd5f6e7a8b9c0d1e2f3a4b-V", "photo_5012030412345678_y"),
        *("Canon 2000D/a", "Canon EOS 2000/a", "100CANON/a", "1920x1080/a", "1998-2003/a", "1980s/a", "Backup 2019/a"),
    ],
)
def test_numbers_that_only_look_like_dates(path):
    assert date(path + ".jpg") == UNDATED


@pytest.mark.parametrize(
    ("folder", "day", "precision"),
    [
        ("1998 Christmas", "1998-01-01", "year"),
        ("2010/Christmas 1998/best", "1998-01-01", "year"),
        ("2004/100CANON", "2004-01-01", "year"),
        ("2004/07", "2004-07-01", "month"),
        ("2004/07 July", "2004-07-01", "month"),
        ("Juli 2004", "2004-07-01", "month"),
        ("2004-07 Lisbon", "2004-07-01", "month"),
        ("2004/07/14", "2004-07-14", "day"),
        ("2004_07_14 Lisbon", "2004-07-14", "day"),
    ],
)
def test_dates_in_folders(folder, day, precision):
    assert date(folder + "/a.jpg") == (at(day), "folder name", precision)


@settings(max_examples=200, deadline=None, database=None, derandomize=True)
@given(st.lists(st.sampled_from(["2021", "02", "30", "-", "(1)", ".", "\udcff", "\n", " PM", "-edited", "/", "٣"])))
def test_any_name_gives_a_date(pieces):
    path = "".join(pieces) + ".jpg"
    assert at("1900-01-01") <= date(path).taken < at("2100-01-01")
    assert TakeoutFolder([path, "b.json"]).sidecar_of(path) is None
