"""What the Review screen shows while it has no question."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.review.flow import Flow
from faceorg.gui.widgets.controls import action, button, column, label
from faceorg.gui.widgets.people_list import ALONE
from faceorg.gui.widgets.words import counted


class Notice(QFrame):
    def __init__(self, flow: Flow, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self.title, self.advice = label(role="title"), label(role="muted")
        self._unskip = action(self, "Bring back skipped  (B)", flow.unskip, "B")
        self._retry = action(self, "Try again  (R)", flow.refresh, "R")
        self._alone = action(self, "See the faces on their own  (O)", lambda: backend.person_wanted.emit(ALONE), "O")
        action(self, "Undo", flow.undo, "U").setAutoRepeat(False)
        self._offers = {does: button(does, "primary") for does in (self._unskip, self._retry, self._alone)}
        parts = self.title, self.advice, *self._offers.values()
        layout = column(None, *parts, None, gap=14)
        for part in parts:
            layout.setAlignment(part, Qt.AlignmentFlag.AlignHCenter)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Review, with no question")
        self.say_looking()

    def say_looking(self) -> None:
        self._say("Looking for the best question", "The first one takes a while in a large library.")

    def say_broken(self) -> None:
        self._say("No question could be found", "The message above says why.", self._retry)

    def say_finished(self, skipped: int) -> None:
        if skipped:
            self._say("Nothing else to review", f"You skipped {counted(skipped, 'face')}.", self._unskip)
        elif alone := self._backend.alone:
            advice = f"No question is worth your time now. That leaves {counted(alone, 'face')} in no group."
            self._say("Nothing to review", advice, self._alone)
        else:
            self._say("Nothing to review", "No question is worth your time now. New photos may bring more.")

    def _say(self, title: str, advice: str, offer: object = None) -> None:
        self.title.setText(title)
        self.advice.setText(advice)
        for does, shown in self._offers.items():
            does.setEnabled(does is offer)
            shown.setVisible(does is offer)
