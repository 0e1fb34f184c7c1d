import json
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceorg.photos.dates import date_for
from faceorg.photos.picture import Picture

MODIFIED, TAKEOUT = 1_700_000_000.5, 1_400_000_000
SIDECAR = json.dumps({"creationTime": {"timestamp": "1600000000"}, "photoTakenTime": {"timestamp": str(TAKEOUT)}})


@pytest.fixture(scope="module")
def undated(encode, small):
    return Picture(encode(small, "JPEG"))


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp()


def test_the_order_of_witnesses(encode, small, undated, tmp_path):
    path = tmp_path / "IMG_20190501_093000.jpg"
    assert date_for(undated, tmp_path / "a.jpg", MODIFIED) == MODIFIED
    assert date_for(undated, path, MODIFIED) == at("2019-05-01 09:30")
    path.with_suffix(".jpg.json").write_text(SIDECAR)
    assert date_for(undated, bytes(path), MODIFIED) == TAKEOUT
    scanned = Picture(encode(small, "JPEG", xmp=b"<photoshop:DateCreated>1965-05</photoshop:DateCreated>"))
    assert date_for(scanned, path, MODIFIED) == at("1965-05-01")


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("a.jpg", "a.json"),
        ("a.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("a(1).jpg", "a(1).jpg.json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("a-edited.jpg", "a.jpg.json"),
        ("a" * 35 + ".jpg", "a" * 35 + ".jpg.supple.json"),
        ("a" * 251 + ".jpg", "a" * 46 + ".json"),
    ],
    ids=lambda name: name[-40:],
)
def test_takeout_namings(undated, tmp_path, photo, sidecar):
    (tmp_path / sidecar).write_text(SIDECAR)
    assert date_for(undated, tmp_path / photo, MODIFIED) == TAKEOUT
    assert date_for(undated, tmp_path / "a(3).jpg", MODIFIED) == MODIFIED


@pytest.mark.parametrize("value", ['"0"', '"NaN"', "1e99", "9" * 400, "null", "[]", '"soon"', "[" * 9999], ids=range(8))
def test_a_sidecar_without_a_date_is_passed_over(undated, tmp_path, value):
    (tmp_path / "a.jpg.json").write_text('{"photoTakenTime": {"timestamp": ' + value + "}}")
    assert date_for(undated, tmp_path / "a.jpg", MODIFIED) == MODIFIED


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_sidecar_that_an_editor_saved(undated, tmp_path, encoding):
    (tmp_path / "a.jpg.json").write_text('{"title": "Zoë", ' + SIDECAR[1:], encoding)
    assert date_for(undated, tmp_path / "a.jpg", MODIFIED) == TAKEOUT


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("PXL_20210304_050607890.MP.jpg", "2021-03-04 05:06:07"),
        ("IMG-20210304-WA0012.jpg", "2021-03-04"),
        ("2021-03-04 05.06.07.jpg", "2021-03-04 05:06:07"),
        ("Screenshot 2021-03-04 at 5.06.07 PM.png", "2021-03-04 17:06:07"),
        ("20210304050607.jpg", "2021-03-04 05:06:07"),
        ("20210304_999999.jpg", "2021-03-04"),
        ("20211304.jpg", None),
        ("10420210304771_n.jpg", None),
        ("DSC_2021.jpg", None),
    ],
)
def test_dates_in_names(undated, tmp_path, name, date):
    assert date_for(undated, tmp_path / name, MODIFIED) == (at(date) if date else MODIFIED)


@settings(max_examples=200, deadline=None, database=None, derandomize=True)
@given(st.lists(st.sampled_from([b"2021", b"02", b"30", b"-", b"(1)", b".", b"\xff", b"\n", b" PM", b"-edited"])))
def test_any_name_gives_a_date(undated, tmp_path_factory, pieces):
    path = bytes(tmp_path_factory.getbasetemp()) + b"/" + b"".join(pieces) + b".jpg"
    assert at("1900-01-01") <= date_for(undated, path, MODIFIED) < at("2100-01-01")
