"""Undo and redo that lead back to where the correction was made."""

import time

from PySide6.QtCore import QObject

from faceorg.gui.backend.backend import Backend
from faceorg.gui.shell.pages import Pages, Place
from faceorg.gui.widgets.words import describe_correction
from faceorg.library.library import Library
from faceorg.library.records import Correction

_KEPT = 200  # places; each may hold a large selection


class UndoNavigator(QObject):
    """Make it before any screen, so that it hears of a change while the screens still show what was before."""

    def __init__(self, backend: Backend, pages: Pages) -> None:
        super().__init__(pages)
        self._backend, self._pages = backend, pages
        self._places: dict[float, Place] = {}  # by the correction's time: ids are used again after an undo
        self._latest = time.time()
        backend.changed.connect(self._note)

    def undo(self) -> None:
        if correction := self._backend.write(Library.undo):
            self.revisit(correction)
            self._backend.said.emit(f"Undid the {describe_correction(correction)}.")

    def redo(self) -> None:
        self.revisit(self._backend.next_redo())
        if correction := self._backend.write(Library.redo):
            self._backend.said.emit(f"Redid the {describe_correction(correction)}.")

    def revisit(self, correction: Correction | None) -> None:
        if correction and (place := self._places.get(correction.made)):
            self._pages.return_to(place)

    def _note(self) -> None:
        correction = self._backend.next_undo()
        if correction and correction.made > self._latest:
            self._latest = correction.made
            self._places[correction.made] = self._pages.place()
            if len(self._places) > _KEPT:
                del self._places[next(iter(self._places))]
