"""Undo and redo that lead back to where the correction was made."""

import time
from collections import deque
from functools import partial

from PySide6.QtCore import QObject

from faceorg.gui.backend.backend import Backend
from faceorg.gui.backend.write_queue import Outcome
from faceorg.gui.shell.pages import Pages, Place
from faceorg.gui.widgets.words import describe_correction
from faceorg.library.records import Correction

_KEPT = 200  # places; each may hold a large selection


class UndoNavigator(QObject):
    """Notes where the user is when a write is queued, since they may have moved on by the time that it is made."""

    def __init__(self, backend: Backend, pages: Pages) -> None:
        super().__init__(pages)
        self._backend, self._pages = backend, pages
        self._queued: deque[Place] = deque()
        self._places: dict[int, Place] = {}  # by the correction's id
        self._latest = time.time()
        backend.write_queued.connect(self._note_place)
        backend.write_finished.connect(self._keep_place)

    def undo(self) -> None:
        self._backend.undo(self._undone)

    def redo(self) -> None:
        # The place is shown first if possible, so that the selection moves on as it did after the correction.
        known = None if self._backend.writing else self._backend.next_redo()
        self.revisit(known)
        self._backend.correct(lambda library: library.redo(), partial(self._redone, known))

    def revisit(self, correction: Correction | None) -> None:
        """Show the place where a correction was made, if it was made in this window."""
        if correction and (place := self._places.get(correction.id)):
            self._pages.return_to(place)

    def _undone(self, correction: Correction | None) -> None:
        if correction:
            self.revisit(correction)
            self._backend.said.emit(f"Undid the {describe_correction(correction)}.")

    def _redone(self, shown: Correction | None, correction: Correction | None) -> None:
        if correction:
            if correction != shown:
                self.revisit(correction)
            self._backend.said.emit(f"Redid the {describe_correction(correction)}.")

    def _note_place(self) -> None:
        self._queued.append(self._pages.place())

    def _keep_place(self, outcome: Outcome) -> None:
        place, correction = self._queued.popleft(), outcome.latest
        if correction and correction.made > self._latest:
            self._latest = correction.made
            self._places[correction.id] = place
            if len(self._places) > _KEPT:
                del self._places[next(iter(self._places))]
