"""The main window. It hosts screens and the shared strips, and takes folders."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QAction, QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QFrame, QStackedWidget, QWidget

from faceorg.gui.controls import action, button, column, row
from faceorg.gui.effort.learner import Learner
from faceorg.gui.effort.screen import EffortScreen
from faceorg.gui.exporting import ExportDialog
from faceorg.gui.gateway import Gateway
from faceorg.gui.people.screen import PeopleScreen
from faceorg.gui.review.screen import ReviewScreen
from faceorg.gui.scanning import ScanStrip
from faceorg.gui.screen import Screen
from faceorg.gui.status import ErrorBanner, StatusBar
from faceorg.gui.steps.screen import StepsScreen
from faceorg.gui.welcome import Welcome

SCREENS: tuple[type[Screen], ...] = (PeopleScreen, ReviewScreen, StepsScreen, EffortScreen)
"""In the order of the rail, and of the keys Ctrl+1, Ctrl+2 and so on."""


class Window(QWidget):
    """Closing it closes its gateway."""

    def __init__(self, gateway: Gateway) -> None:
        super().__init__()
        self.gateway = gateway
        gateway.setParent(self)
        self.setWindowTitle("faceorg")
        self.setAcceptDrops(True)
        self.resize(1200, 640)  # with its title bar and a task bar, it fits a screen of 1280 × 720
        self.error, self.scans, self.status = ErrorBanner(gateway), ScanStrip(gateway), StatusBar(gateway)
        self.learner = Learner.of(gateway)
        self.welcome = Welcome(self._choose_folder)
        self._screens: dict[type[Screen], Screen] = {}
        self._wanted = SCREENS[0]
        self._stack = QStackedWidget()
        self._stack.addWidget(QWidget())  # until the library is read: the welcome must not flash by
        self._stack.addWidget(self.welcome)
        self._tabs: dict[type[Screen], QAction] = {}
        self._rescan = action(self, "Rescan", self.scans.scan, "F5", icon="rescan")
        self._export = action(self, "Export", self._export_names, "Ctrl+E", icon="export")
        self.addActions([self.status.undo, self.status.redo, self.scans.cancel])
        action(self, "Quit", self.close, "Ctrl+Q")
        self.setLayout(row(self._rail(), column(self.error, self._stack, self.scans, self.status)))
        for each in self.actions():  # these work even while nothing has the focus
            each.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        self.scans.busy_changed.connect(self._scan_changed)
        gateway.reloaded.connect(self._refresh)
        gateway.reload()

    def current(self) -> QWidget | None:
        return self._stack.currentWidget()

    def show_screen(self, kind: type[Screen]) -> None:
        self._wanted = kind
        self._tabs[kind].setChecked(True)
        self._refresh()

    def add_folders(self, folders: Sequence[Path]) -> None:
        if folders:
            self.scans.scan(folders)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _folders(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would invite the source to delete them
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.add_folders(_folders(event.mimeData()))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.setFocus()  # a name still being typed is saved as its field loses the focus
        self.gateway.close()

    def _rail(self) -> QFrame:
        group = QActionGroup(self)
        for number, kind in enumerate(SCREENS, 1):
            tab = action(self, kind.title, partial(self.show_screen, kind), f"Ctrl+{number}", icon=kind.icon)
            tab.setCheckable(True)
            tab.setChecked(kind is self._wanted)
            self._tabs[kind] = group.addAction(tab)
        add = action(self, "Add folder", self._choose_folder, "Ctrl+O", icon="folder")
        tabs = [button(tab, "rail") for tab in self._tabs.values()]
        rail = QFrame()
        rail.setObjectName("rail")
        below = [button(does, "rail") for does in (add, self._rescan, self._export)]
        rail.setLayout(column(*tabs, None, *below, gap=4, margins=(6, 12, 6, 8)))
        return rail

    def _scan_changed(self) -> None:
        if self.scans.busy:
            self.error.hide()
            self.welcome.explain(scanning=True, has_folders=True)

    def _refresh(self) -> None:
        has_faces, has_folders = bool(self.gateway.people or self.gateway.alone), bool(self.gateway.folders())
        self._rescan.setEnabled(has_folders)
        self._export.setEnabled(has_faces and has_folders)
        self.welcome.explain(scanning=self.scans.busy, has_folders=has_folders)
        if has_faces and self._wanted not in self._screens:
            self._screens[self._wanted] = self._wanted(self.gateway)
            self._stack.addWidget(self._screens[self._wanted])
        page = self._screens[self._wanted] if has_faces else self.welcome
        if page is not self.current():
            self._stack.setCurrentWidget(page)
            page.setFocus()

    def _export_names(self) -> None:
        self.setFocus()  # saves a name that is still being typed
        ExportDialog(self.gateway, self).open()
        if page := self.current():
            page.setFocus()

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of photos", str(Path.home())):
            self.add_folders([Path(folder)])


def _folders(dragged: QMimeData) -> list[Path]:
    paths = [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]
    return [path for path in paths if path.is_dir()]
