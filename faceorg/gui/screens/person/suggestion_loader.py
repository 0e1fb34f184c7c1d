"""Keeps the suggestions about a person up to date, off the main thread."""

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.person.matches import MatchPanel
from faceorg.gui.screens.person.split import SplitStrip
from faceorg.gui.widgets.words import counted
from faceorg.library.records import Change
from faceorg.library.review.suggestions import Match, Suggestions

_PAUSE = 120  # milliseconds; someone who is only passing through the list needs no advice


class SuggestionLoader(QObject):
    def __init__(self, pane: QWidget, backend: Backend) -> None:
        super().__init__(pane)
        self._pane, self._backend = pane, backend
        self._person: int | None = None
        self.matches, self.strip = MatchPanel(pane, backend), SplitStrip(pane, backend)
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self._timer.timeout.connect(self._ask)
        self.matches.decided.connect(self._decide)

    @property
    def busy(self) -> bool:
        return self._timer.isActive() or self._backend.jobs.running(self)

    def advise(self, person: int | None) -> None:
        if person != self._person:
            self._person = person
            self.matches.show_matches([], waiting="Looking…")
            self.strip.show_split(None)
        self.matches.setHidden(person is None)
        self.refresh()

    def refresh(self) -> None:
        self._backend.jobs.cancel(self)
        if self._person:
            self._timer.start()

    def follow(self, change: Change) -> None:
        """What the change touched goes at once."""
        shown = self.matches.list.matches.values()
        left = [match for match in shown if change.faces.isdisjoint(match.faces) and match.person not in change.people]
        if len(left) < len(shown):
            self.matches.show_matches(left, waiting="Looking…")
        if (split := self.strip.split) and not change.faces.isdisjoint(split.leaving + split.staying):
            self.strip.show_split(None)
        self.refresh()

    def _ask(self) -> None:
        jobs, person = self._backend.jobs, self._person
        if jobs.running(self) or jobs.running("agent"):  # or both jobs would load the agent
            self._timer.start()
        elif person and self._pane.isVisible():
            self._backend.query(self, lambda library: library.suggestions(person), self._show)

    def _show(self, found: Suggestions) -> None:
        self.matches.show_matches(found.matches)
        self.strip.show_split(found.split)

    def _decide(self, match: Match, same: bool) -> None:
        backend, person = self._backend, self._person
        if person and not backend.running(self):
            said = f"Added {counted(len(match.faces), 'face')}." if same else "That match will not be offered again."
            backend.run(
                self,
                lambda library, _: library.answer_match(person, match, same=same),
                lambda _: backend.said.emit(said),
            )
