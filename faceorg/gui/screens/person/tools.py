"""The corrections that act on the selected faces."""

from collections.abc import Callable

from PySide6.QtWidgets import QFrame, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.person.grid import PersonGrid
from faceorg.gui.widgets.controls import action, button, row
from faceorg.gui.widgets.picker import PersonPicker
from faceorg.gui.widgets.words import counted, name_of
from faceorg.library.library import Library

_MANY = 300  # faces; correcting more would hold up the window


class Tools(QFrame):
    def __init__(self, keys: QWidget, backend: Backend, grid: PersonGrid) -> None:
        """Its keys work anywhere inside `keys`."""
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
        """`person` is None for the faces on their own."""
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
