import numpy as np

from faceorg import Library
from faceorg.gui.people_list import ALONE

ANN, ZOE, UNNAMED = 1, 2, 3


def test_move_finds_a_name_without_its_accent(family):
    family.press("Tab", "Right", "V")
    family.type("zoe")
    family.press("Return")
    assert family.people()[ZOE] == ("Zoë", [2, 5, 6, 7])
    assert (family.screen.pane.grid.ids, family.screen.pane.grid.selected()) == ([1, 3, 4], [3])


def test_move_to_an_unknown_name_makes_that_person(family):
    family.press("Up", "Tab", "Ctrl+A", "V")
    family.type("Sam")
    family.press("Return")
    assert family.people()[4] == ("Sam", [10, 11, 12])
    assert family.screen.pane.grid.ids == []


def test_split_and_its_undo(family):
    before = family.people()
    family.press("Tab", "Shift+Right", "S")
    assert family.people()[4] == (None, [1, 2])
    assert family.window.status.undo.text() == "Undo new person"
    family.press("Ctrl+Z")
    assert family.people() == before
    assert family.screen.people.ids == [ALONE, ANN, ZOE, UNNAMED]


def test_merge_through_the_picker_shows_the_result(family):
    family.press("End", "M", "Down", "Return")
    assert family.screen.pane.person == ZOE
    assert family.screen.pane.grid.ids == [5, 6, 7, 8, 9]


def test_escape_changes_nothing(family):
    before = family.people()
    family.press("M", "Esc", "N")
    family.type("Someone")
    family.press("Esc")
    assert family.people() == before
    assert family.screen.pane.name.text() == "Ann"


def test_a_name_being_typed_goes_to_its_own_person(family):
    family.press("End", "N")
    family.type("Max")
    family.screen.show_person(ZOE)
    family.press("Ctrl+A")
    family.type("Zed")
    family.close()
    assert {id: name for id, (name, _) in family.people().items()} == {ANN: "Ann", ZOE: "Zed", UNNAMED: "Max"}


def test_find_a_person(family):
    family.press("Ctrl+F")
    family.type("ZO")
    assert (family.screen.people.ids, family.screen.pane.grid.ids) == ([ZOE], [5, 6, 7])
    family.type("x")
    assert (family.screen.people.ids, family.screen.pane.grid.ids) == ([], [])
    family.press("Esc")
    assert family.screen.people.ids == [ALONE, ANN, ZOE, UNNAMED]


def test_removing_every_face_moves_on_to_the_next_person(family):
    family.press("Tab", "Ctrl+A", "Del")
    assert (family.screen.pane.person, family.screen.pane.grid.ids) == (ZOE, [5, 6, 7])
    assert family.screen.pane.grid.selected() == []  # so a second Del cannot hit someone else


def test_a_read_only_library_says_so_and_keeps_its_faces(family):
    (family.path / "library.db").chmod(0o400)
    family.press("Tab", "Del")
    assert "read-only" in family.window.error.text.text()
    assert family.screen.pane.grid.ids == [1, 2, 3, 4]


def test_a_correction_keeps_the_place_in_a_long_grid(user, tmp_path):
    np.savez(tmp_path / "album.npz", embedding=np.random.default_rng(0).normal(size=(2000, 8)))
    with Library(user.path) as library:
        library.split(library.import_album(tmp_path / "album.npz"))
    user.open()
    grid = user.screen.pane.grid
    grid.setFocus()
    grid.select([1500])
    scrolled = grid.verticalScrollBar().value()
    user.press("Del", "Ctrl+Z")
    assert grid.verticalScrollBar().value() == scrolled > 0
    assert (len(grid.ids), grid.selected()) == (2000, [1501])
