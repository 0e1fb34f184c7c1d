"""Events, on libraries whose rows are written directly, so that each case takes milliseconds."""

import os
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta

import pytest

from faceorg import Library
from faceorg.library.events.naming import dates_in_words, folder_title

HOME, LISBON, SINTRA = (51.5, -0.12, "London"), (38.72, -9.14, "Lisbon"), (38.8, -9.38, "Sintra")
PORTO, TOKYO, NOWHERE = (41.15, -8.61, "Porto"), (35.68, 139.69, "Tokyo"), (None, None, None)


def days(first, count, where=NOWHERE, folder="DCIM/100CANON", hours=(10, 13, 17), step=1):
    start = datetime.fromisoformat(first).replace(tzinfo=UTC)
    return [(start + timedelta(days=day * step, hours=hour), where, folder) for day in range(count) for hour in hours]


@pytest.fixture
def library_of(tmp_path):
    """Makes a library in which a photo's id is its place in the list, from 1."""
    with Library(tmp_path / "library") as library:

        def fill(shots):
            root = tmp_path / "Smith family"
            with closing(sqlite3.connect(library.path / "library.db")) as db, db:
                db.execute("INSERT INTO folders (path) VALUES (?)", [os.fsencode(root)])
                for id, (taken, where, folder) in enumerate(shots, 1):
                    db.execute(
                        """INSERT INTO photos (id, content, width, height, taken, date_source, date_precision,
                           latitude, longitude, place) VALUES (?, ?, 4, 3, ?, 'EXIF', 'second', ?, ?, ?)""",
                        [id, str(id), taken.timestamp(), *where],
                    )
                    path = os.fsencode(root / folder / f"{id}.jpg")
                    db.execute("INSERT INTO files (path, size, modified, photo) VALUES (?, 1, 1, ?)", [path, id])
            return library

        yield fill


def names(library):
    return [event.name for event in library.events()]


def test_a_trip_is_one_event_and_each_day_at_home_is_another(library_of):
    trip = days("2019-07-03", 3, LISBON) + days("2019-07-06", 1, SINTRA) + days("2019-07-07", 1)
    trip += days("2019-07-09", 1, LISBON)
    library = library_of(days("2019-07-01", 2, HOME) + trip + days("2019-07-10", 2, HOME))
    at_home = [f"London, {day} July 2019" for day in (1, 2, 10, 11)]
    assert names(library) == [*at_home[:2], "Lisbon, 3–9 July 2019", *at_home[2:]]
    event = library.events()[2]
    assert event.photos == list(range(7, 25))
    assert (event.first_day, event.last_day, event.place) == (date(2019, 7, 3), date(2019, 7, 9), "Lisbon")


def test_holidays_alone_are_not_taken_for_home(library_of):
    library = library_of(days("2019-07-03", 7, LISBON) + days("2020-07-03", 14, LISBON))
    assert names(library) == ["Lisbon, 3–9 July 2019", "Lisbon, 3–16 July 2020"]


def test_a_road_trip_is_one_event_but_a_flight_to_another_country_starts_another(library_of):
    away = days("2019-07-03", 3, LISBON) + days("2019-07-06", 2, PORTO) + days("2019-07-09", 2, TOKYO)
    library = library_of(days("2019-05-01", 4, HOME, step=10) + away)
    assert names(library)[4:] == ["Lisbon, 3–7 July 2019", "Tokyo, 9–10 July 2019"]


@pytest.mark.parametrize("where", [HOME, NOWHERE])
def test_photos_around_the_clock_are_not_one_endless_event(library_of, where):
    library = library_of(days("2019-03-01", 30, where, hours=range(4, 28, 2)))
    assert [len(event.photos) for event in library.events()] == [12] * 30


def test_a_party_goes_on_past_midnight(library_of):
    assert names(library_of(days("2019-12-31", 1, hours=(20, 23, 26)))) == ["31 December 2019 – 1 January 2020"]


def test_a_new_home_is_not_a_trip(library_of):
    library = library_of(days("2018-01-01", 100, HOME, step=5) + days("2019-06-01", 150, LISBON))
    assert len(library.events()) == 250


@pytest.mark.parametrize("wrong", [0, 1, 9, 11, 20])
@pytest.mark.parametrize("fix", [TOKYO, HOME])
def test_one_wrong_position_does_not_split_a_trip(library_of, wrong, fix):
    trip = days("2019-07-03", 7, LISBON, hours=(10, 11, 12))
    trip[wrong] = trip[wrong][0], fix, trip[wrong][2]
    library = library_of(days("2019-05-01", 4, HOME, step=10) + trip)
    assert [(event.name, len(event.photos)) for event in library.events()[4:]] == [("Lisbon, 3–9 July 2019", 21)]


def test_a_named_folder_joins_days_and_keeps_a_photo_with_a_wrong_date(library_of):
    folder = "2019/2019-07-03 Ann's wedding/DCIM/100CANON"
    library = library_of(days("2019-07-03", 3, folder=folder) + days("2019-09-01", 1))
    library.set_date([4], "2003-02-02")
    assert names(library) == ["Ann's wedding, 3–5 July 2019", "1 September 2019"]
    assert sorted(library.events()[0].photos) == list(range(1, 10))


@pytest.mark.parametrize("folder", ["", "Kids"])
def test_a_folder_that_holds_everything_names_nothing(library_of, folder):
    library = library_of(days("2019-07-03", 2, folder=folder, step=100 if folder else 10))
    assert names(library) == ["3 July 2019", "11 October 2019" if folder else "13 July 2019"]


def test_hidden_undated_and_roughly_dated_photos_make_no_event(library_of):
    library = library_of(days("2019-07-03", 3) + days("2020-01-05", 1, folder="Graduation"))
    library.hide_photos([1])
    library.set_date([4, 5, 6], "1998")
    library.set_date([10, 11, 12], "1998-07")
    with closing(sqlite3.connect(library.path / "library.db")) as db, db:
        db.execute("UPDATE photos SET date_source = 'file time' WHERE id IN (7, 8, 9)")
    found = [(event.name, event.photos) for event in library.events()]
    assert found == [("Graduation, July 1998", [10, 11, 12]), ("3 July 2019", [2, 3])]


@pytest.mark.parametrize(
    "name",
    ["DCIM", "100CANON", "101_0703", "Camera", "Camera Uploads", "2019", "2019-07-03", "20190703", "3 July 2019",
     "Photos from 2019", "New folder (2)", "WhatsApp Images", "2019年7月"],
)  # fmt: skip
def test_folders_that_name_no_occasion(name):
    assert folder_title(name) is None


@pytest.mark.parametrize(
    ("name", "title"),
    [("2019-07 Lisbon", "Lisbon"), ("20190703_Lisbon_trip", "Lisbon trip"), ("Rome 2019", "Rome 2019"),
     ("2019 40th birthday", "40th birthday"), ("京都", "京都")],
)  # fmt: skip
def test_folders_that_name_an_occasion(name, title):
    assert folder_title(name) == title


def test_dates_across_months():
    assert dates_in_words(date(2019, 6, 28), date(2019, 7, 2)) == "28 June – 2 July 2019"
