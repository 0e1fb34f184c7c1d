"""The journal can record rows that are inserted and deleted, whatever their table."""

import pytest

from faceorg.library.journal.fields import FIELDS, Kind, Rows


@pytest.fixture
def opened(grouped, monkeypatch):
    field = Rows(Kind.OTHER, table="shelves", key="item", identity=("shelf",), contents=("place", "note"))
    monkeypatch.setitem(FIELDS, "shelved", field)
    with grouped._open.store.transaction():
        grouped._open.store.run("CREATE TABLE shelves (item, shelf, place, note, PRIMARY KEY (item, shelf))")
    return grouped._open


def rows(opened):
    return opened.store.rows("SELECT * FROM shelves ORDER BY 1, 2")


def test_inserted_and_deleted_rows_are_undone_and_redone_whole(opened):
    states = [rows(opened)]
    for change in (
        lambda edit: edit.insert("shelved", [1, 2], shelf=7, place=0.5, note="Zoë"),
        lambda edit: edit.insert("shelved", [2, 3], shelf=7, place=2, note=None),
        lambda edit: edit.insert("shelved", [2], shelf=8, place=1, note=None),
        lambda edit: edit.delete("shelved", [2, 3, 4], shelf=7),
    ):
        opened.correct("shelve", change)
        states.append(rows(opened))
    assert states[2] == [(1, 7, 0.5, "Zoë"), (2, 7, 0.5, "Zoë"), (3, 7, 2, None)]
    assert states[4] == [(1, 7, 0.5, "Zoë"), (2, 8, 1, None)]
    assert [opened.journal.undo() and rows(opened) for _ in range(4)] == states[3::-1]
    assert [opened.journal.redo() and rows(opened) for _ in range(4)] == states[1:]


def test_deleting_no_row_is_no_correction(opened):
    opened.correct("shelve", lambda edit: edit.delete("shelved", [1], shelf=7))
    assert opened.journal.in_force() == []
