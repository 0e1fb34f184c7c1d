"""The Albums and Events screens, in a library that has photos and no faces."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QToolButton

from faceorg import Library
from faceorg.gui.widgets.photo_drag import photo_mime


@pytest.fixture
def owner(user, tmp_path, models):
    """Photos 1 to 4 are of a picnic, and 5 and 6 of a later day. The album Best holds 1, 2 and 3."""
    for number in range(6):
        path = tmp_path / "photos" / ("A picnic" if number < 4 else "DCIM") / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.full((48, 64, 3), 40 * number, np.uint8)).save(path)
    with Library(user.path, models=models) as library:
        library.scan(tmp_path / "photos")
        user.ids = [photo.id for photo in sorted(library.photos(), key=lambda photo: photo.path)]
        assert user.ids == [1, 2, 3, 4, 5, 6]
        library.set_date(user.ids[:4], "2019-07-03")
        library.set_date(user.ids[4:], "2019-09-01")
        library.create_album("Best", user.ids[:3])
    user.open()
    return user


def albums(user):
    with Library(user.path) as library:
        return {name: [photo.id for photo in library.album_photos(name)] for name in library.albums()}


def drag(user, widget, point, photos, *, drop):
    data = photo_mime(user.window.backend, photos)
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    QApplication.sendEvent(widget, QDragEnterEvent(QPointF(point), *how))
    QApplication.sendEvent(widget, QDragMoveEvent(QPointF(point), *how))
    if drop:
        QApplication.sendEvent(widget, QDropEvent(QPointF(point), *how))
    user.settle()


def drop_on_tile(user, tile, photos):
    shelf = user.screen.shelf
    drag(user, shelf.viewport(), shelf.visualRect(shelf.model().index(tile, 0)).center(), photos, drop=True)


def test_an_album_is_ordered_given_a_cover_and_thinned_by_key(owner):
    owner.press("Ctrl+8", "Return", "Alt+Right", "Alt+Right")
    assert albums(owner) == {"Best": [2, 3, 1]}
    assert owner.screen.shelf.tiles[0].cover == 2
    owner.press("K", "Home", "Del")
    assert albums(owner) == {"Best": [3, 1]}
    assert owner.screen.shelf.tiles[0].cover == 1
    owner.press("Esc", "Ctrl+1", "Ctrl+Z")
    grid = owner.screen.opened.grid
    assert (grid.ids, grid.selected(), grid.hasFocus()) == ([2, 3, 1], [2], True)


def test_photos_go_to_either_end_by_key_and_anywhere_by_drag(owner):
    owner.press("Ctrl+8", "Return", "Alt+End")
    assert albums(owner) == {"Best": [2, 3, 1]}
    owner.press("Left", "Alt+Home")
    assert albums(owner) == {"Best": [3, 2, 1]}
    grid = owner.screen.opened.grid
    first = grid.visualRect(grid.model().index(0, 0))
    drag(owner, grid.viewport(), first.center() - QPoint(first.width() // 3, 0), [1], drop=True)
    assert albums(owner) == {"Best": [1, 3, 2]}


def test_photos_dropped_on_the_sidebar_ask_for_their_album(owner):
    owner.press("Ctrl+3")
    sidebar = owner.window.sidebar
    drag(owner, sidebar, sidebar.buttons["albums"].geometry().center(), [6], drop=True)
    owner.type("Best")
    owner.press("Return")
    assert albums(owner) == {"Best": [1, 2, 3, 6]}


def test_an_album_is_exported_from_its_tile(owner, tmp_path):
    owner.press("Ctrl+8", "Ctrl+Shift+S")
    owner.type(str(tmp_path / "out"))
    owner.press("Return")
    assert len(list((tmp_path / "out").rglob("*.jpg"))) == 3


def test_an_album_is_made_named_deleted_and_brought_back(owner):
    owner.press("Ctrl+8", "Ctrl+N")
    owner.type("<b>Zoo")
    owner.press("Return", "Esc")
    assert albums(owner) == {"<b>Zoo": [], "Best": [1, 2, 3]}
    owner.press("Right", "Del")
    assert albums(owner) == {"<b>Zoo": []}
    owner.press("Ctrl+Z")
    assert owner.screen.shelf.entry().photos == [1, 2, 3]


def test_a_taken_name_is_refused_and_escape_drops_a_half_typed_one(owner):
    owner.press("Ctrl+8", "Ctrl+N")
    owner.type("best")
    owner.press("Return")
    assert owner.window.error.isVisible()
    assert owner.screen.opened.name.text() == "New album"
    owner.screen.opened.start_renaming()
    owner.type("Half")
    owner.press("Esc")
    assert list(albums(owner)) == ["Best", "New album"]


def test_photos_held_over_the_sidebar_reach_the_albums_and_are_dropped_on_one(owner):
    owner.press("Ctrl+8", "Return", "Ctrl+3")
    sidebar = owner.window.sidebar
    drag(owner, sidebar, sidebar.buttons["albums"].geometry().center(), [5, 1], drop=False)
    owner.qtbot.waitUntil(lambda: owner.window.pages.wanted == "albums")
    owner.settle()
    assert owner.screen.shelf.isVisible()
    drop_on_tile(owner, 0, [5, 1])
    drop_on_tile(owner, 1, [6])
    owner.type("Late")
    owner.press("Return")
    assert albums(owner) == {"Best": [1, 2, 3, 5], "Late": [6]}


def test_a_saved_search_sits_beside_the_albums_takes_no_drop_and_opens_in_find(owner):
    owner.window.backend.correct(lambda library: library.save_search("Autumn", since="2019-09"))
    owner.press("Ctrl+8")
    assert [tile.title for tile in owner.screen.shelf.tiles] == ["Best", "New album", "Autumn"]
    drop_on_tile(owner, 2, [4])
    assert albums(owner) == {"Best": [1, 2, 3]}
    owner.press("End", "Return")
    assert (owner.window.pages.wanted, sorted(owner.screen.grid.ids)) == ("find", [5, 6])


def test_one_key_makes_an_album_of_an_event_and_only_once(owner):
    owner.press("Ctrl+9")
    assert [tile.title for tile in owner.screen.covers.tiles] == ["1 September 2019", "A picnic, 3 July 2019"]
    owner.press("Right", "Ctrl+B", "Return", "Ctrl+N")
    assert albums(owner) == {"A picnic, 3 July 2019": [1, 2, 3, 4], "Best": [1, 2, 3]}


def test_an_opened_event_follows_its_photos(owner):
    owner.press("Ctrl+9", "Right", "Return")
    owner.window.backend.correct(lambda library: library.hide_photos([1]))
    owner.settle()
    assert owner.screen.grid.ids == [2, 3, 4]
    owner.window.backend.correct(lambda library: library.hide_photos([2, 3, 4]))
    owner.settle()
    assert owner.screen.covers.hasFocus()


@pytest.mark.parametrize("height", [640, 480])
def test_the_sidebar_fits_the_window(owner, height):
    owner.window.resize(900, height)
    owner.press("Ctrl+8", "Return", "Ctrl+9", "Return")
    assert owner.window.size().toTuple() == (900, height)
    for button in owner.window.sidebar.findChildren(QToolButton):
        assert button.height() >= button.sizeHint().height()
        assert button.geometry().bottom() < height
