"""The main window. It hosts screens and the shared strips, and takes folders."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.effort.learner import Learner
from faceorg.gui.shell.history import HistoryDialog
from faceorg.gui.shell.pages import Pages
from faceorg.gui.shell.scan_strip import ScanStrip
from faceorg.gui.shell.screen import Screen, ScreenEntry
from faceorg.gui.shell.shortcuts import EXPORT_KEY, ShortcutSheet, WindowKeys
from faceorg.gui.shell.sidebar import Sidebar
from faceorg.gui.shell.status import ErrorBanner, StatusBar
from faceorg.gui.shell.undo_navigator import UndoNavigator
from faceorg.gui.shell.welcome import Welcome
from faceorg.gui.widgets.confirm import ConfirmDialog
from faceorg.gui.widgets.controls import action, column, row
from faceorg.gui.widgets.words import shown
from faceorg.places import default_library

SCREENS = (
    ScreenEntry("People", "people"),
    ScreenEntry("Review", "review"),
    ScreenEntry("Photos", "photos", needs_faces=False),
    ScreenEntry("Find", "find"),
    ScreenEntry("Steps", "steps"),
    ScreenEntry("Effort", "effort"),
    ScreenEntry("Settings", "settings", needs_faces=False),
)
"""In the order of the sidebar, and of the keys Ctrl+1, Ctrl+2 and so on."""


class Window(QWidget):
    """Closing it closes its backend."""

    closing = Signal()
    library_wanted = Signal(Path)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend
        self._sure = False
        backend.setParent(self)
        usual = backend.path == default_library()
        self.setWindowTitle("faceorg" if usual else f"{shown(backend.path.name)} – faceorg")
        self.setAcceptDrops(True)
        self.resize(1200, 640)  # with its title bar and a task bar, it fits a screen of 1280 × 720
        self.welcome = Welcome(self._choose_folder)
        self.pages = Pages(backend, SCREENS, self.welcome)
        self._navigator = UndoNavigator(backend, self.pages)
        self.error, self.scans = ErrorBanner(backend), ScanStrip(backend)
        self.status = StatusBar(backend, self._navigator.undo, self._navigator.redo)
        self.learner = Learner.of(backend)
        self.rail = self.sidebar = self._make_sidebar()  # TRANSITION: rail
        self.addActions([self.status.undo, self.status.redo, self.scans.pause, self.scans.cancel])
        self.setLayout(row(self.sidebar, column(self.error, self.pages, self.scans, self.status)))
        for each in self.actions():  # these work even while nothing has the focus
            each.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        WindowKeys(self)
        self.pages.screen_changed.connect(self.sidebar.mark)
        self.scans.busy_changed.connect(self._scan_changed)
        backend.reloaded.connect(self._refresh)
        backend.reload()

    def current(self) -> QWidget:
        return self.pages.currentWidget() or self.welcome

    def show_screen(self, kind: ScreenEntry | type[Screen]) -> None:
        self.pages.show_screen(kind.title)

    def add_folders(self, folders: Sequence[Path]) -> None:
        if folders:
            self.scans.scan(folders)

    def close_anyway(self) -> None:
        """Without asking about unsaved work."""
        self._sure = True
        self.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _folders(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)  # a move would invite the source to delete them
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        self.add_folders(_folders(event.mimeData()))
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.pages.unsaved() and not self._sure:
            event.ignore()
            self._before_leaving("Discard and quit", self.close_anyway)
            return
        self.setFocus()  # a name still being typed is saved as its field loses the focus
        self.closing.emit()
        self.backend.close()

    def _before_leaving(self, verb: str, leave: Callable[[], object]) -> None:
        if unsaved := self.pages.unsaved():
            ConfirmDialog(self, "Discard your work?", f"{unsaved} Everything else is saved.", verb, leave).open()
        else:
            leave()

    def _make_sidebar(self) -> Sidebar:
        add = action(self, "Add folder", self._choose_folder, "Ctrl+O", icon="folder")
        self._rescan = action(self, "Rescan", self.scans.scan, "F5", icon="rescan")
        self._export = action(self, "Export names…", self._export_names, EXPORT_KEY, icon="export")
        history = action(self, "History…", self._list_history, "Ctrl+Shift+H", icon="history")
        other = action(self, "Open another library…", self._choose_library, "Ctrl+Shift+O", icon="library")
        keys = action(self, "Keyboard shortcuts", self._list_keys, "F1", "?", icon="keys")
        menu_sections = (
            (self._rescan, self._export, history),
            (other, keys),
            (action(self, "Quit", self.close, "Ctrl+Q"),),
        )
        return Sidebar(self, SCREENS, self.pages.show_screen, add, menu_sections)

    def _scan_changed(self) -> None:
        if self.scans.busy:
            self.error.hide()
            self.welcome.explain(scanning=True, has_folders=True)

    def _refresh(self) -> None:
        has_folders = bool(self.backend.folders())
        self._rescan.setEnabled(has_folders)
        self._export.setEnabled(self.pages.has_faces and has_folders)
        self.welcome.explain(scanning=self.scans.busy, has_folders=has_folders)

    def _finish_typing(self) -> None:
        """A name still being typed is saved as its field loses the focus."""
        if focus := self.focusWidget():
            self.setFocus()
            (focus if focus.isVisible() else self.current()).setFocus()

    def _export_names(self) -> None:
        from faceorg.gui.shell.exporting import ExportDialog

        self._finish_typing()
        ExportDialog(self.backend, self).open()

    def _list_history(self) -> None:
        self._finish_typing()
        HistoryDialog(self.backend, self._navigator, self).open()

    def _list_keys(self) -> None:
        ShortcutSheet(self, self.current()).open()

    def _choose_library(self) -> None:
        title = "Choose a library, or an empty folder for a new one"
        if folder := QFileDialog.getExistingDirectory(self, title, str(self.backend.path.parent)):
            self._before_leaving("Discard and open", lambda: self.library_wanted.emit(Path(folder)))

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of photos", str(Path.home())):
            self.add_folders([Path(folder)])


def _folders(dragged: QMimeData) -> list[Path]:
    paths = [Path(url.toLocalFile()) for url in dragged.urls() if url.isLocalFile()]
    return [path for path in paths if path.is_dir()]
