"""The Effort screen. It reads the library only while it is shown."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.effort.figures import CostPlot, OperationsTable
from faceorg.gui.screens.effort.learning import LearningPane
from faceorg.gui.screens.effort.runs import RunsPane
from faceorg.gui.screens.effort.wording import duration
from faceorg.gui.shell.screen import Screen
from faceorg.gui.widgets.controls import PAGE, Line, column, label
from faceorg.library.library import Library
from faceorg.library.records import Effort, Learning, Run
from faceorg.text import counted

_Figures = tuple[Effort, list[Learning], int, list[Run]]


class EffortScreen(Screen):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.summary, self.operations, self.plot = Line("muted"), OperationsTable(), CostPlot()
        self.learning, self.runs = LearningPane(backend, self), RunsPane(backend, self)
        parts = QGridLayout()
        parts.setHorizontalSpacing(40)
        parts.setVerticalSpacing(24)
        parts.addWidget(self.operations, 0, 0)
        parts.addLayout(column(label("Cost per face corrected, over time", "heading"), self.plot, gap=8), 0, 1)
        parts.addWidget(self.learning, 1, 0)
        parts.addWidget(self.runs, 1, 1)
        parts.setRowStretch(1, 1)
        for side in (0, 1):
            parts.setColumnStretch(side, 1)
        head = column(label("Effort", "title"), self.summary, gap=2)
        self.setLayout(column(head, parts, gap=20, margins=PAGE))
        self.setFocusProxy(self.learning.list)
        for signal in (backend.changed, backend.reloaded, self.runs.changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            self.backend.start_task("effort", _read, self._fill)

    def _fill(self, figures: _Figures) -> None:
        effort, attempts, untried, runs = figures
        self.summary.setText(_summary(effort))
        self.operations.fill(effort)
        self.plot.draw(effort.history)
        self.learning.fill(attempts, untried)
        self.runs.fill(runs, effort)


def _read(library: Library, _progress: object) -> _Figures:
    return library.effort(), library.learnings(), library.untried_examples(), library.runs()


def _summary(effort: Effort) -> str:
    if not effort.corrections:
        return "No corrections yet. Each one that you make is counted and timed here."
    return (
        f"{counted(effort.corrections, 'correction')} in {duration(effort.seconds)} of work, at a cost of "
        f"{effort.cost:,}, or {effort.cost / max(effort.faces, 1):.2f} for each face in the library."
    )
