"""Favourites, ratings, captions, hiding, dates and albums."""

import random
import shutil
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from faceorg import FaceorgError, Library
from faceorg.library.store.check import faults


@pytest.fixture
def scanned(tmp_path, photos, models):
    (photos / "inner").mkdir()
    for number in (0, 1, 2, 3, 4, 5, 8):
        (photos / f"photo-{number}.jpg").unlink()
    shutil.move(photos / "photo-9.jpg", photos / "inner")
    with Library(tmp_path / "scanned", models=models) as library:
        library.scan(photos)
        yield library


def state(library):
    return library.photos(), {name: library.album_photos(name) for name in library.albums()}, library.find()


def order(library, name="Trip"):
    return [photo.id for photo in library.album_photos(name)]


def seconds(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def test_each_change_is_one_free_undo_step(grouped):
    changes = [
        lambda: grouped.set_favourite([1, 2]),
        lambda: grouped.set_rating([2, 3], 4),
        lambda: grouped.set_caption([1], " =Zoë's\r\nday\0 "),
        lambda: grouped.set_date([1, 2], "1998-12"),
        lambda: grouped.set_date([2], datetime(2001, 2, 3, 4, 5)),
        lambda: grouped.shift_dates([2], timedelta(hours=-5)),
        lambda: grouped.create_album("Trip", [3, 1, 2]),
        lambda: grouped.add_to_album("trip", [5, 1]),
        lambda: grouped.move_in_album("Trip", [5, 2], before=3),
        lambda: grouped.hide_photos([3]),
        lambda: grouped.remove_from_album("Trip", [2]),
        lambda: grouped.rename_album("Trip", "Lisbon"),
        lambda: grouped.set_date([1], None),
        lambda: grouped.delete_album("Lisbon"),
    ]
    states = [state(grouped)]
    for change in changes:
        change()
        states.append(state(grouped))
    first, second, third = states[10][0][:3]
    assert (first.favourite, first.caption, second.rating, third.hidden) == (True, "=Zoë's\nday", 4, True)
    assert second.taken == seconds(2001, 2, 2, 23, 5)
    assert [photo.id for photo in states[10][1]["Trip"]] == [5, 2, 1]
    assert 3 not in [photo.id for photo in states[10][2]]
    assert [correction.cost for correction in grouped.corrections()] == [0] * len(changes)
    assert [grouped.undo() and state(grouped) for _ in changes] == states[-2::-1]
    assert [grouped.redo() and state(grouped) for _ in changes] == states[1:]


@pytest.mark.parametrize(
    ("given", "taken", "precision"),
    [
        (1998, (1998, 1, 1), "year"),
        ("1965-12", (1965, 12, 1), "month"),
        (date(1998, 12, 24), (1998, 12, 24), "day"),
        ("1998-12-24 18:30", (1998, 12, 24, 18, 30), "second"),
        (datetime(1998, 12, 24, 18, 30, tzinfo=timezone(timedelta(hours=9))), (1998, 12, 24, 18, 30), "second"),
    ],
)
def test_a_date_keeps_its_precision(grouped, given, taken, precision):
    grouped.set_date([1], given)
    [photo] = grouped.photos([1])
    assert (photo.taken, photo.date_source, photo.date_precision) == (seconds(*taken), "user", precision)


def test_a_rough_date_stays_rough_when_shifted(grouped):
    grouped.set_date([1], 1998)
    grouped.shift_dates([1], timedelta(hours=-3))
    assert grouped.photos([1])[0].taken == seconds(1998, 1, 1)
    grouped.shift_dates([1], timedelta(days=365))
    assert (grouped.photos([1])[0].taken, grouped.photos([1])[0].date_precision) == (seconds(1999, 1, 1), "year")


@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        ("set_rating", ([1], 6), "from 0 to 5"),
        ("set_rating", ([1], 2.5), "whole number"),
        ("set_rating", ([1, 999], 2), "no photo 999"),
        ("set_caption", ([1], "x" * 10_001), "10,000 characters"),
        ("set_date", ([1], "01/02/2024"), "not a date"),
        ("set_date", ([1], "1998-02-30"), "not a date"),
        ("set_date", ([1], 1200), "from 1800"),
        ("shift_dates", ([1], 3), "timedelta"),
        ("create_album", (" ", [1]), "needs a name"),
        ("create_album", ("TRIP", [1]), "already an album"),
        ("create_album", ("New", [999]), "no photo 999"),
        ("add_to_album", ("Tripp", [1]), "Did you mean “Trip”"),
        ("set_album_cover", ("Trip", 2), "not in the album"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(grouped, call, arguments, message):
    grouped.create_album("Trip", [1])
    before = state(grouped)
    with pytest.raises(FaceorgError, match=message):
        getattr(grouped, call)(*arguments)
    assert state(grouped) == before


def test_an_album_keeps_its_order_through_any_number_of_moves(grouped):
    expected, pick = list(range(1, 7)), random.Random(0)
    grouped.create_album("Trip", expected)
    for turn in range(90):
        moved, before = ([expected[-1]], expected[1]) if turn < 60 else (pick.sample(expected, 2), None)
        grouped.move_in_album("Trip", moved, before)
        rest = [photo for photo in expected if photo not in moved]
        place = rest.index(before) if before else len(rest)
        expected = rest[:place] + moved + rest[place:]
        assert order(grouped) == expected


def test_it_all_survives_moved_files_and_the_files_date_waits(scanned, photos):
    photo = scanned.photos()[0]
    scanned.set_date([photo], 1998)
    scanned.set_rating([photo], 5)
    scanned.create_album("Trip", [photo])
    moved = photo.path.rename(photos / "inner" / "moved.jpg")
    sidecar = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
        xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:DateTimeOriginal="1985-07-14T12:00:00"/></rdf:RDF>"""
    moved.with_name("moved.jpg.xmp").write_text(sidecar)
    scanned.scan(full=True)
    [now] = scanned.album_photos("Trip")
    assert (now.id, now.path, now.rating, now.taken) == (photo.id, moved, 5, seconds(1998, 1, 1))
    scanned.set_date([now], None)
    assert scanned.photos([now])[0].taken == seconds(1985, 7, 14, 12)


def test_forgotten_photos_leave_albums_and_the_journal(scanned, photos):
    *kept, gone = scanned.photos()
    scanned.create_album("Trip", [gone, *kept])
    scanned.set_caption([gone], "a secret")
    scanned.forget_folder(photos / "inner")
    assert b"a secret" not in (scanned.path / "library.db").read_bytes()
    assert scanned.undo().kind == "create album"
    assert scanned.redo() and order(scanned) == [photo.id for photo in kept]
    assert faults(scanned.path / "library.db") == []
