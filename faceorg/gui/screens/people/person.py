"""One person: the name, the faces, the corrections that act on them, and what the agent suggests."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QToolButton, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.people.person_grid import PersonGrid, ViewOptions
from faceorg.gui.screens.people.suggestions import SuggestionLoader
from faceorg.gui.widgets.controls import Line, action, button, column, row
from faceorg.gui.widgets.name_field import NameField
from faceorg.gui.widgets.people_list import ALONE, ALONE_TITLE
from faceorg.gui.widgets.picker import PersonPicker, name_person
from faceorg.gui.widgets.words import counted, name_of
from faceorg.library.browsing.listing import Listing, among, by_date, by_doubt
from faceorg.library.library import Library
from faceorg.library.records import Change

_MANY = 300  # faces; correcting more would hold up the window


class FaceTools(QFrame):
    def __init__(self, keys: QWidget, backend: Backend, grid: PersonGrid) -> None:
        """The shortcuts work while the focus is anywhere inside `keys`."""
        super().__init__()
        self._backend, self._grid = backend, grid
        self._person: int | None = None
        self.confirm = action(keys, "Confirm", self._confirm, "C", icon="tick")
        self.move_faces = action(keys, "Move to…", self._ask_where, "V", icon="move")
        self.split = action(keys, "New person", lambda: self._split(grid.selected()), "S", icon="split")
        self.remove = action(keys, "Remove", self._remove, "Del", "Backspace", icon="remove")
        self.dismiss = action(keys, "Not a face", self._dismiss, "X", icon="cross")
        self.cover = action(keys, "Use as cover", self._set_cover, "K", icon="person")
        actions = [self.confirm, self.move_faces, self.split, self.remove, self.dismiss, self.cover]
        grid.addActions(actions)
        self.setObjectName("status")
        self.setLayout(row(*(button(each, "quiet") for each in actions), None, gap=4, margins=(16, 6, 8, 6)))

    def offer(self, person: int | None, selected: list[int]) -> None:
        """Enable the actions that apply to the selected faces. `person` is None for the faces on their own."""
        self._person = person
        for each in (self.move_faces, self.split, self.dismiss):
            each.setEnabled(bool(selected))
        self.confirm.setEnabled(not self._grid.listing.unconfirmed.isdisjoint(selected))
        self.remove.setEnabled(bool(selected and person))
        self.cover.setEnabled(len(selected) == 1 and bool(person))

    def _correct(self, faces: list[int], correct: Callable[[Library, list[int]], object], said: str) -> None:
        """`said` has {} for the number of faces."""
        backend, said = self._backend, said.replace("{}", counted(len(faces), "face"), 1)
        if len(faces) <= _MANY:
            backend.write(lambda library: correct(library, faces), said)
        elif not backend.running(self):
            backend.run(self, lambda library, _: correct(library, faces), lambda _: backend.said.emit(said))

    def _confirm(self) -> None:
        self._correct(self._grid.selected(), Library.confirm, "Confirmed {}.")

    def _remove(self) -> None:
        self._correct(self._grid.selected(), Library.remove, "Removed {}.")

    def _dismiss(self) -> None:
        self._correct(self._grid.selected(), Library.dismiss, "Marked {} as not a face.")

    def _set_cover(self) -> None:
        self._backend.write(lambda library: library.set_cover(self._grid.selected()[0]), "Changed the cover.")

    def _split(self, faces: list[int], name: str | None = None) -> None:
        said = f"Moved {{}} to {name or 'a new person'}."
        self._correct(faces, lambda library, faces: library.split(faces, name), said)

    def _ask_where(self) -> None:
        faces = self._grid.selected()

        def move(person: int) -> None:
            said = f"Moved {{}} to {name_of(self._backend.people[person])}."
            self._correct(faces, lambda library, faces: library.add(faces, person), said)

        title, without = f"Move {counted(len(faces), 'face')} to…", [self._person] if self._person else []
        PersonPicker(
            self, self._backend, title, move, without=without, create=lambda name: self._split(faces, name)
        ).open()


class _Place(NamedTuple):
    person: int | None
    selected: list[int]
    scrolled: int


class PersonPane(QFrame):
    back = Signal()
    merge_wanted = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self.person: int | None = None
        """A person's id, ALONE, or None for nobody."""
        self._place_to_restore: _Place | None = None
        self.name = NameField(backend, self)
        self.name.setProperty("role", "title")
        self.summary = Line("muted")
        self.grid = PersonGrid(backend)
        self.tools = FaceTools(self, backend, self.grid)
        self.options = ViewOptions(self)
        self.suggestions = SuggestionLoader(self, backend)
        self.merge = action(self, "Merge with…", self.merge_wanted.emit, "M", icon="merge")
        action(self, "Name", self.edit_name, "N", "F2")
        action(self, "Select none, or go back", self._escape, "Esc")
        self._lay_out()

        self.name.editingFinished.connect(self._rename)
        self.name.left.connect(self.grid.setFocus)
        self.grid.chosen.connect(self._describe)
        self.options.reshaped.connect(self._reshape)
        self.options.reordered.connect(self._reorder)
        self.suggestions.strip.previewed.connect(self._preview)

    def show_person(self, person: int | None) -> None:
        if person != self.person:
            self._rename()
            self.person, self._place_to_restore = person, None
            self.grid.empty_text, self.grid.listing = "", Listing({}, set())
            self.grid.show_ids([], keep_place=False)
            self.reload()

    def reload(self) -> None:
        self._describe()
        self.suggestions.show_person(self.person or None)
        self._read()

    def follow(self, change: Change) -> None:
        """Update the grid after a change.

        Faces that left are removed at once; the order is read again only if faces arrived.
        """
        if self.person is None:
            return
        here = self._backend.peek(lambda library: among(library._open, self.person or None, change.faces))
        gone, shown, marked = change.faces - here.keys(), set(self.grid.ids), self.grid.listing.unconfirmed
        marked -= change.faces
        marked |= {face for face, unconfirmed in here.items() if unconfirmed}
        if gone & shown:
            self.grid.show_ids([face for face in self.grid.ids if face not in gone])
        if here.keys() - shown:
            self._read()
        self.grid.viewport().update()
        self.suggestions.follow(change)
        self._describe()

    def edit_name(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def place(self) -> object:
        return self._place_to_restore or _Place(
            self.person, self.grid.selected(), self.grid.verticalScrollBar().value()
        )

    def return_to(self, place: object) -> None:
        if not isinstance(place, _Place) or place.person not in (ALONE, *self._backend.people):
            return
        self.show_person(place.person)
        self._place_to_restore = place
        if not self._backend.jobs.running(self):
            self._restore_place()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.suggestions.refresh()

    def _lay_out(self) -> None:
        title = row(self.name, button(self.merge), gap=16)
        header = column(title, row(self.summary, self.options, margins=(8, 0, 0, 0)), gap=6, margins=(16, 13, 16, 10))
        body = row(self.grid, self.suggestions.matches, margins=(18, 4, 0, 0))
        self.setLayout(column(header, self.suggestions.strip, body, self.tools))
        self.setFocusProxy(self.grid)
        for one, other in pairwise([self.grid, self.suggestions.matches.list, *self.findChildren(QToolButton)]):
            self.setTabOrder(one, other)

    def _read(self) -> None:
        person, order = self.person, by_doubt if self.options.doubtful_first else by_date
        if person is None:
            self._backend.jobs.cancel(self)
        else:
            self._backend.query(self, lambda library: order(library._open, person or None), self._show_faces)

    def _show_faces(self, listing: Listing) -> None:
        self.grid.empty_text = "Every face belongs to someone." if self.person == ALONE else ""
        self.grid.listing = listing
        self.grid.show_ids(listing.photos)
        self._restore_place()

    def _restore_place(self) -> None:
        if place := self._place_to_restore:
            self._place_to_restore = None
            self.grid.select(place.selected)
            self.grid.verticalScrollBar().setValue(place.scrolled)

    def _reshape(self) -> None:
        self.grid.show_as(self.options.side.value(), whole_photos=self.options.whole_photos)

    def _reorder(self) -> None:
        self._place_to_restore = _Place(self.person, [], 0)
        self._read()

    def _preview(self, faces: list[int]) -> None:
        """Select these faces and move them to the front of the grid, where they can be seen together."""
        chosen = set(faces)
        self.grid.show_ids(sorted(self.grid.ids, key=lambda face: face not in chosen), keep_place=False)
        self.grid.select(chosen)
        self.grid.setFocus()
        self._backend.said.emit("Press S to make the selected faces a new person, or V to move them to someone.")

    def _escape(self) -> None:
        if self.grid.selected():
            self.grid.clearSelection()
        else:
            self.back.emit()

    def _describe(self) -> None:
        person, selected = self._backend.people.get(self.person or ALONE), self.grid.selected()
        self.name.setEnabled(person is not None)
        self.name.setPlaceholderText("Add a name" if person else "")
        title = (person.name or "") if person else ALONE_TITLE if self.person == ALONE else ""
        if not self.name.isModified() and self.name.text() != title:
            self.name.setText(title)
            self.name.setCursorPosition(0)
        count = person.count if person else self._backend.alone
        self.summary.setText("" if self.person is None else self._tally(count, len(selected)))
        self.merge.setEnabled(person is not None and len(self._backend.people) > 1)
        self.tools.offer(self.person or None, selected)

    def _tally(self, count: int, selected: int) -> str:
        faces, marked = counted(count, "face"), len(self.grid.listing.unconfirmed)
        if selected:
            return f"{selected:,} of {faces} selected"
        return f"{faces}  ·  {marked:,} with a dot, not yet confirmed" if marked else faces

    def _rename(self) -> None:
        person, name, edited = self._backend.people.get(self.person or ALONE), self.name.text(), self.name.isModified()
        self.name.setModified(False)
        if edited and person and name.strip() != (person.name or ""):
            name_person(self, self._backend, person.id, name)
        self._describe()
