"""The commands on a selection of photos, driven by key and by mouse."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from faceorg import Library
from faceorg.errors import InputError
from faceorg.gui.widgets.photo_grid import PhotoGrid
from faceorg.gui.widgets.typed_dates import typed_date


@pytest.fixture
def grid(user, photos, models):
    """The timeline, with the photos of January and February 2021 selected."""
    for path in sorted(photos.iterdir())[3:]:
        path.unlink()
    with Library(user.path, models=models) as library:
        library.scan(photos)
        first_two = [photo.id for photo in library.find()][:2]
    user.open(models)
    user.press("Ctrl+3")
    [grid] = [each for each in user.screen.findChildren(PhotoGrid) if each.isVisible()]
    grid.setFocus()
    grid.select(first_two)
    return grid


def each(user, field):
    with Library(user.path) as library:
        return [getattr(photo, field) for photo in sorted(library.photos(), key=lambda photo: photo.path)]


def said(user):
    return user.window.status.message.text()


def test_favourite_rate_caption_and_hide(user, grid, qtbot):
    commands = grid.photo_actions
    assert commands.bar.isVisible()
    assert commands.bar.count.text() == "2 photos"
    user.press(".", "Alt+4", "Ctrl+K")
    user.type("At <b>sea")
    user.press("Return")
    assert each(user, "favourite") == [True, True, False]
    assert each(user, "rating") == [4, 4, 0]
    assert each(user, "caption") == ["At <b>sea", "At <b>sea", None]
    qtbot.mouseClick(commands.bar.buttons[1], Qt.MouseButton.LeftButton)
    assert (said(user), any(each(user, "favourite"))) == ("Removed 2 photos from the favourites.", False)
    user.press("Ctrl+Shift+L")
    assert each(user, "hidden") == [True, True, False]
    user.press("Ctrl+Z")
    assert (said(user), any(each(user, "hidden"))) == ("Undid the hiding of photos.", False)


def test_albums_turns_and_history(user, grid):
    for typed, told in (
        ("Summer", "Made the album “Summer” with 2 photos."),
        ("sum", "“Summer” has these photos already."),
    ):
        user.press("Ctrl+B")
        user.type(typed)
        user.press("Return")
        assert said(user) == told
    user.press("Ctrl+]", "Ctrl+Shift+H")
    listed = QApplication.activeModalWidget().list
    assert not listed.grab().isNull()
    assert [listed.describe(id).rsplit(" photos", 1)[0] for id in listed.ids[:2]] == ["Turn: 2", "New album: Summer, 2"]


def test_shift_set_and_restore_dates(user, grid):
    before = each(user, "taken")
    user.press("Ctrl+Shift+D")
    dialog = QApplication.activeModalWidget()
    dialog.right_time.setFocus()
    user.type("14 Jan 2021 9:30")
    assert "15 February 2021, 12:00  →  14 February 2021, 09:30" in dialog.preview.text()
    user.press("Return")
    assert [then - now for then, now in zip(before, each(user, "taken"), strict=True)] == [95_400, 95_400, 0]
    user.press("Ctrl+D")
    user.type("3/4/1998")
    user.press("Return")
    assert "3 April or 4 March" in QApplication.activeModalWidget().preview.text()
    user.press("Ctrl+A")
    user.type("dec 1998")
    user.press("Return")
    assert (said(user), each(user, "date_precision")) == ("Dated 2 photos December 1998.", ["month", "month", "second"])
    user.press("Ctrl+D")
    QApplication.activeModalWidget().restore.trigger()
    assert each(user, "taken") == before


def test_export_explains_a_bad_folder_and_then_exports(user, grid, photos, tmp_path):
    user.press("Ctrl+Shift+S")
    user.type(str(photos))
    user.press("Return")
    assert "which faceorg scans" in QApplication.activeModalWidget().note.text()
    user.press("Ctrl+A")
    user.type(str(tmp_path / "out"))
    user.press("Return")
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["photo-0.jpg", "photo-1.jpg"]


def test_the_photos_of_selected_faces_take_one_line_of_the_menu(user, grid):
    user.press("Ctrl+1", "Return")
    faces = QApplication.focusWidget()
    faces.select(faces.ids[:1])
    assert faces.actions()[-1].text() == "Photo"
    user.press("Alt+5")
    with Library(user.path) as library:
        assert [photo.id for photo in library.photos() if photo.rating] == [library.faces(faces.ids[:1])[0].photo]


@pytest.mark.parametrize(
    ("typed", "date"),
    [
        (" 1998 ", "1998"),
        ("12/1998", "1998-12"),
        ("1998.3.4", "1998-03-04"),
        ("25/12/1998", "1998-12-25"),
        ("12/25/1998", "1998-12-25"),
        ("4/4/1998", "1998-04-04"),
        ("Sept 3rd, 1998 at 4:05 pm", "1998-09-03 16:05:00"),
        ("1998-12-25T00:30:09", "1998-12-25 00:30:09"),
    ],
)
def test_typed_dates(typed, date):
    assert typed_date(typed) == date


@pytest.mark.parametrize(
    "typed",
    ["", "3/4/1998", "25/12/98", "30 Feb 1998", "ju 1998", "1998 12:00", "1998 1999", "1700", "1998s", "1998-13"],
)
def test_doubtful_dates_are_refused(typed):
    with pytest.raises(InputError):
        typed_date(typed)
