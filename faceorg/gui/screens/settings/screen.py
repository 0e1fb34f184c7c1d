"""The Settings screen. Each setting takes effect as soon as it is changed."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QScrollArea

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.settings.sections import Caution, Exclusions, Folders, Models
from faceorg.gui.shell.scan_strip import ScanStrip
from faceorg.gui.shell.screen import Screen
from faceorg.gui.widgets.controls import PAGE, Line, column, label
from faceorg.gui.widgets.words import shown


class SettingsScreen(Screen):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        window = backend.parent()
        scans = window.findChild(ScanStrip) if window else None
        assert scans
        self.folders, self.exclusions = Folders(backend, scans), Exclusions(backend, scans)
        self.models, self.caution = Models(backend, scans), Caution(backend)
        where = Line("muted")
        where.setText(f"For the library in {shown(backend.path)}")
        grid = QGridLayout()
        grid.setSpacing(28)
        grid.setContentsMargins(0, 0, 8, 0)
        grid.addWidget(self.folders, 0, 0, 1, 2)
        grid.addWidget(self.exclusions, 1, 0)
        grid.addLayout(column(self.caution, None), 1, 1)
        grid.addWidget(self.models, 2, 0, 1, 2)
        grid.setColumnStretch(0, 3)
        grid.setColumnStretch(1, 2)
        sections, scroller = QFrame(), QScrollArea(widgetResizable=True)
        sections.setLayout(grid)
        scroller.setFrameShape(QFrame.Shape.NoFrame)
        scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroller.setWidget(sections)
        for part in (sections, scroller.viewport()):
            part.setAutoFillBackground(False)
        self.setLayout(column(column(label("Settings", "title"), where, gap=2), scroller, gap=20, margins=PAGE))
        self.setFocusProxy(self.folders.list)
        backend.reloaded.connect(self._refresh)
        scans.busy_changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if self.isVisible():
            for section in (self.folders, self.exclusions, self.models, self.caution):
                section.refresh()
