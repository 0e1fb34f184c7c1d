"""The dialog that copies or links the found photos to a folder. Closing it stops the work."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QLineEdit, QPlainTextEdit, QProgressBar, QWidget

from faceorg.errors import Cancelled, FaceorgError
from faceorg.gui.backend.backend import Backend
from faceorg.gui.backend.window_library import WindowLibrary
from faceorg.gui.widgets.controls import action, button, column, label, row
from faceorg.gui.widgets.words import shown
from faceorg.library.browsing import finding, searches
from faceorg.library.exporting.safe_names import safe
from faceorg.library.records import CopyReport, Search
from faceorg.progress import Progress
from faceorg.text import counted

_JOB = "copy photos"
_LISTED = 500  # skipped files
_ABOUT = "Nothing is overwritten. Photos that are in the folder already are left out."


class CopyDialog(QDialog):
    def __init__(self, parent: QWidget, backend: Backend, search: Search, title: str, count: int) -> None:
        super().__init__(parent)
        self._backend, self._search, self._open = backend, search, True
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Export photos")
        self.target = QLineEdit(shown(Path.home() / safe(title)))
        self.target.setAccessibleName("Folder")
        self.target.selectAll()
        self._browse = action(self, "Browse…", self._choose)
        browse = button(self._browse)
        whom = "person searched for" if search.wanted else "person with a name"
        self.by_person = QCheckBox(f"Make a &folder for each {whom}")
        self.link = QCheckBox("Make &links, which take no space, instead of copies")
        self.note = label(_ABOUT, "muted", wrap=True)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.skipped = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.skipped.setAccessibleName("Skipped photos")
        self.start = action(self, "Export", self._start, "Return", "Enter")
        self._cancel = action(self, "Cancel", self.reject)
        buttons = row(None, button(self._cancel), button(self.start, "primary"), gap=8)
        heading = label(f"Export {counted(count, 'photo')} to a folder", "heading")
        choices = column(self.by_person, self.link, gap=2)
        parts = heading, row(self.target, browse, gap=8), choices, self.note, self.bar, self.skipped, None, buttons
        self.setLayout(column(*parts, gap=12, margins=(16, 16, 16, 16)))
        self.resize(560, 240)
        self.target.textChanged.connect(lambda text: self.start.setEnabled(bool(text.strip())))
        self.finished.connect(self._stop)
        self._set_busy(busy=False)

    def _choose(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Export to a folder", str(Path.home())):
            self.target.setText(folder)

    def _set_busy(self, *, busy: bool) -> None:
        for part in (self.target, self._browse, self.by_person, self.link, self.start):
            part.setEnabled(not busy)
        self.bar.setRange(0, 0 if busy else 1)
        self.bar.setVisible(busy)
        self.skipped.hide()
        self._cancel.setIconText("Cancel")
        (self if busy else self.target).setFocus()

    def _start(self) -> None:
        typed, flat, link = self.target.text().strip(), not self.by_person.isChecked(), self.link.isChecked()
        # A window has no working folder that its user knows of.
        out, search = Path.home() / typed.removeprefix("~/"), self._search

        def export(library: WindowLibrary, progress: Progress) -> CopyReport | FaceorgError:
            store = library.open.store
            now = searches.current(store, search)
            photos, people = finding.find(store, now), finding.present(store, now.wanted)
            try:
                return library.export_folders(out, photos, people=people, flat=flat, link=link, progress=progress)
            except Cancelled:
                raise
            except FaceorgError as error:
                return error  # shown here, beside the folder that caused it

        self._set_busy(busy=True)
        self.note.setText("Starting…")
        self._backend.start_task(
            _JOB, export, lambda result: self._ended(result, out), progress=self._advance, stopped=self._stopped
        )

    def _advance(self, stage: str, done: int, total: int) -> None:
        self.note.setText(f"{stage}  ·  {done:,} of {total:,}")
        self.bar.setRange(0, total)
        self.bar.setValue(done)

    def _ended(self, result: CopyReport | FaceorgError, out: Path) -> None:
        self._set_busy(busy=False)
        if isinstance(result, FaceorgError):
            self.note.setText(shown(str(result)))
        elif not (result.created or result.unchanged or result.skipped):
            nobody = "Nobody in these photos has a name, so there is no folder to make."
            self.note.setText(nobody if self.by_person.isChecked() else "These photos have no files.")
        else:
            self._report(result, out)

    def _report(self, result: CopyReport, out: Path) -> None:
        verb = "Linked" if self.link.isChecked() else "Copied"
        text = f"{verb} {counted(len(result.created), 'photo')} to {shown(out)}."
        text += f" {result.unchanged:,} already there." if result.unchanged else ""
        text += f" {len(result.skipped):,} skipped." if result.skipped else ""
        self._backend.said.emit(text)
        if not result.skipped:
            self.accept()
            return
        self.note.setText(text)
        self.skipped.setPlainText("\n".join(shown(f"{one.path}: {one.reason}") for one in result.skipped[:_LISTED]))
        self.skipped.show()
        self._cancel.setIconText("Close")

    def _stop(self) -> None:
        self._open = False
        self._backend.cancel(_JOB)

    def _stopped(self) -> None:
        if self._open:
            self.reject()  # the window's banner says why
        else:
            self._backend.said.emit("Export stopped. The photos so far are whole, and a second run adds the rest.")
