"""Every writer says which faces, people and photos it changed, and only once that is committed."""

import shutil

import pytest
from PIL import Image

from faceorg import Library
from faceorg.library.records import Change
from faceorg.library.scanning.scan import refresh
from faceorg.progress import silent


@pytest.fixture
def library(tmp_path, photos, models):
    for number in (0, 2, 3, 5, 8, 9):
        (photos / f"photo-{number}.jpg").unlink()
    with Library(tmp_path / "library", models=models) as opened:
        yield opened


def heard(library, write):
    changes = []
    library._open.listeners[:] = [lambda change: changes.append((change, library._open.store.in_transaction))]
    write()
    assert not any(inside for _, inside in changes)
    return Change.joined(change for change, _ in changes)


def test_a_scan_and_its_regroup(library, photos):
    change = heard(library, lambda: library.scan(photos))
    assert change.faces == {face.id for face in library.faces()}
    assert change.photos == {photo.id for photo in library.find()}
    assert change.people == {person.id for person in library.people()} != set()
    assert not heard(library, library.scan)


def test_a_photo_that_is_turned_or_deleted(library, photos):
    library.scan(photos)
    [turned], [deleted] = ([f for f in library.faces() if f.path.name == f"photo-{n}.jpg"] for n in (6, 7))
    Image.open(turned.path).transpose(Image.Transpose.FLIP_LEFT_RIGHT).save(turned.path, quality=92)
    deleted.path.unlink()
    change = heard(library, library.scan)
    assert (change.photos, change.boxes) == ({turned.photo, deleted.photo}, {turned.id})
    assert change.faces >= {turned.id, deleted.id} and deleted.person in change.people


def test_names_from_files_and_forgetting(library, photos, tmp_path, models):
    library.scan(photos)
    face = library.faces()[0]
    with Library(shutil.copytree(library.path, tmp_path / "other"), models=models) as other:
        other.split([face.id], "Ada")
        other.export_xmp()
    change = heard(library, library.scan)
    ada = library.people()[0]
    assert ada.name == "Ada" and face.id in change.faces and ada.id in change.people
    change = heard(library, lambda: library.forget_person(ada.id))
    assert (change.faces, change.people) == (set(ada.faces), {ada.id})


def test_a_write_that_is_rolled_back_is_not_announced(grouped):
    def fail():
        with pytest.raises(KeyError), grouped._open.store.transaction():
            grouped._open.store.announce(Change(frozenset([1])))
            raise KeyError
        grouped.set_caution(1)

    assert not heard(grouped, fail)


def test_a_refresh_looks_only_at_the_folders_of_the_given_paths(library, photos, tmp_path):
    for name, number in (("a", 1), ("b", 4), ("b/.hidden", 6)):
        (photos / name).mkdir()
        shutil.move(photos / f"photo-{number}.jpg", tmp_path)
    library.scan(photos)
    for name, number in (("a", 1), ("b", 4), ("b/.hidden", 6)):
        shutil.copy(tmp_path / f"photo-{number}.jpg", photos / name)
    given = [photos / "a" / "photo-1.jpg", photos / "b" / ".hidden" / "photo-6.jpg", tmp_path / "photo-4.jpg"]
    assert refresh(library._open, given, silent).photos == 1
    assert sorted(photo.path.name for photo in library.find()) == ["photo-1.jpg", "photo-7.jpg"]
    shutil.rmtree(photos / "a")
    assert refresh(library._open, [photos / "a"], silent).missing == 1
