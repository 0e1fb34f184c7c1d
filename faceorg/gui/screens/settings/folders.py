"""The settings for what is scanned: folders, and exclusions."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.settings.forget import confirm_forget_folder, confirm_forget_missing
from faceorg.gui.screens.settings.section import PathList, Section
from faceorg.gui.shell.scan_strip import ScanStrip
from faceorg.gui.widgets.controls import action, button, row
from faceorg.library.library import Library

_FOLDERS = "Add your folders here. A full rescan searches every photo again, and keeps your names."
_EXCLUSIONS = "Scans leave these out. Lift one, and its faces return."


class Folders(Section):
    def __init__(self, backend: Backend, scans: ScanStrip) -> None:
        super().__init__()
        self._backend, self._scans = backend, scans
        self.list = PathList("Folders")
        add = action(self, "Add…", self._add, "Ins")
        self.rescan = action(self, "Rescan", lambda: scans.scan([Path(self.list.chosen or "")]), "R")
        self.full = action(
            self, "Full rescan", lambda: scans.scan([Path(self.list.chosen or "")], full=True), "Shift+R"
        )
        self.forget = action(self, "Forget…", self._forget, "Del")
        self.missing = action(self, "Forget missing photos…", lambda: confirm_forget_missing(self, backend))
        buttons = row(
            *map(button, (add, self.rescan, self.full)), None, *map(button, (self.forget, self.missing)), gap=8
        )
        self.lay_out("Folders", _FOLDERS, self.list, buttons)

    def refresh(self) -> None:
        self.list.fill([str(folder) for folder in self._backend.folders()])
        for does in (self.rescan, self.full):
            does.setEnabled(bool(self.list.entries))
        self.forget.setEnabled(bool(self.list.entries) and not self._scans.busy)  # or the scan would bring it back
        self.missing.setEnabled(not self._scans.busy)

    def _add(self) -> None:
        if folder := choose_folder(self, "Choose a folder of photos"):
            self._scans.scan([Path(folder)])

    def _forget(self) -> None:
        if self.list.chosen:
            confirm_forget_folder(self, self._backend, Path(self.list.chosen))


class Exclusions(Section):
    def __init__(self, backend: Backend, scans: ScanStrip) -> None:
        super().__init__()
        self._backend, self._scans = backend, scans
        self.list = PathList("Exclusions")
        self.pattern = QLineEdit(placeholderText="A name, like Screenshot*")
        self.pattern.setAccessibleName("Name to exclude")
        self.pattern.returnPressed.connect(lambda: self._add(self.pattern.text().strip()))
        folder = action(self, "Exclude a folder…", lambda: self._add(choose_folder(self, "Choose a folder to exclude")))
        self.lift = action(self.list, "Lift", self._lift, "Del")
        self.lay_out("Exclusions", _EXCLUSIONS, self.list, row(self.pattern, button(folder), button(self.lift), gap=8))

    def refresh(self) -> None:
        self.list.fill(self._backend.peek(Library.exclusions))
        self.lift.setEnabled(bool(self.list.entries))

    def _add(self, rule: str) -> None:
        if rule and self._save([*self.list.entries, rule]):
            self.pattern.clear()

    def _lift(self) -> None:
        self._save([rule for rule in self.list.entries if rule != self.list.chosen])

    def _save(self, rules: list[str]) -> bool:
        """Whether anything changed."""
        before = self.list.entries
        self._backend.write(lambda library: library.set_exclusions(rules))
        self.refresh()
        if self.list.entries != before and self._backend.folders():
            self._scans.scan()
        return self.list.entries != before


def choose_folder(parent: QWidget, title: str) -> str:
    """Empty if the user cancels."""
    return QFileDialog.getExistingDirectory(parent, title, str(Path.home()))
