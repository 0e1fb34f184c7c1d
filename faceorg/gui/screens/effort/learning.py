"""The pane that lists every attempt to learn, and lets the user choose the policy in use."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.effort.learner import Learner
from faceorg.gui.screens.effort.rows import Row, Rows
from faceorg.gui.screens.effort.wording import difference, moment, placed, trial
from faceorg.gui.widgets.controls import Line, action, button, column, label, row
from faceorg.library.learning.learn import ENOUGH
from faceorg.library.records import Learning
from faceorg.text import counted


class LearningPane(QWidget):
    def __init__(self, backend: Backend, keys: QWidget) -> None:
        """The letter shortcuts work while the focus is anywhere inside `keys`."""
        super().__init__()
        self._backend, self.learner = backend, Learner.of(backend)
        self._usable: set[int] = set()
        self._untried = 0
        self.list, self.state = Rows("Policies"), Line("muted")
        self.learn = action(keys, "Learn now", self.learner.learn, "L")
        self.use = action(self, "Use this policy", self._use, "Return", "Enter")
        head = row(label("Learning", "heading"), None, button(self.use), button(self.learn), gap=8)
        self.setLayout(column(head, self.state, self.list, gap=8))
        self.list.currentRowChanged.connect(self._enable)
        self.learner.busy_changed.connect(self._enable)

    def fill(self, attempts: Sequence[Learning], untried: int) -> None:
        current = next((attempt.id for attempt in attempts if attempt.in_use), 0)
        self._usable = {0, *(attempt.id for attempt in attempts if attempt.kept and not attempt.withdrawn)} - {current}
        self._untried = untried
        shipped = Row(
            0,
            "The policy that faceorg came with",
            "" if current else "In use",
            ["It has seen none of your corrections."],
        )
        self.list.fill([*map(_row, reversed(attempts)), shipped])
        self._enable()

    def _enable(self) -> None:
        chosen, busy = self.list.chosen(), self.learner.busy
        self.use.setEnabled(not busy and chosen is not None and chosen.id in self._usable)
        self.learn.setEnabled(not busy)
        waiting = f"{counted(self._untried, 'new example')} from your work. faceorg learns by itself at {ENOUGH}."
        self.state.setText("Learning from your corrections…" if busy else waiting)

    def _use(self) -> None:
        if chosen := self.list.chosen():
            name = f"policy {chosen.id}" if chosen.id else "the policy that faceorg came with"
            backend = self._backend
            backend.correct(
                lambda library: library.use_policy(chosen.id), lambda _: backend.reload(), say=f"Now using {name}."
            )


def _row(attempt: Learning) -> Row:
    title = f"Policy {attempt.id}" if attempt.kept else "Not kept: not clearly better"
    badge = "In use" if attempt.in_use else "Withdrawn by undo" if attempt.withdrawn else ""
    effect = f"{difference(attempt)} {placed(attempt)}".strip()
    return Row(attempt.id, f"{title} · {moment(attempt.made)}", badge, [trial(attempt), effect])
