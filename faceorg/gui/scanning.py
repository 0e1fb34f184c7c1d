"""Scanning folders in the background, with its progress strip and the list of skipped files."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFrame, QPlainTextEdit, QProgressBar

from faceorg.gui.controls import Line, action, button, column, label, row
from faceorg.gui.gateway import Gateway
from faceorg.gui.words import counted, shown
from faceorg.library.scan import ScanReport, Skipped

_JOB = "scan"
_STEPS = 1000  # a progress bar counts in 32 bits, and a download may not


class ScanStrip(QFrame):
    """Visible during a scan, and afterwards if it skipped files."""

    busy_changed = Signal()

    def __init__(self, gateway: Gateway) -> None:
        super().__init__()
        self._gateway = gateway
        self._waiting: list[Sequence[Path]] = []
        self.skipped: list[Skipped] = []
        self.setObjectName("strip")
        self.text = Line()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Scan progress")
        self._bar.setFixedWidth(280)
        self.cancel = action(self, "Cancel", self._cancel, "Ctrl+.")
        self.list_skipped = action(self, "See why", self._list_skipped)
        self._buttons = [button(does) for does in (self.cancel, self.list_skipped, action(self, "Dismiss", self.hide))]
        self.setLayout(row(self.text, self._bar, *self._buttons, gap=12, margins=(16, 8, 16, 8)))
        self._refresh()

    @property
    def busy(self) -> bool:
        return self._gateway.jobs.running(_JOB)

    def scan(self, folders: Sequence[Path] = ()) -> None:
        """Add folders, or with none refresh the known ones. During a scan, they wait their turn."""
        self._waiting.append(folders)
        if not self.busy:
            self.skipped = []
            self._advance()

    def _advance(self) -> None:
        if self._waiting:
            folders = self._waiting.pop(0)
            self._gateway.jobs.start(
                _JOB,
                lambda library, progress: library.scan(*folders, progress=progress),
                self._finished,
                progress=self._show_progress,
                stopped=self._ended,
            )
            self._show_progress("Starting", 0, 0)
        self._refresh()
        self.busy_changed.emit()

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        amount = "…" if not total else f"  ·  {done:,} of {total:,}" if total < 10**6 else f"  ·  {done / total:.0%}"
        self.text.setText(stage[:1].upper() + stage[1:] + amount)
        self._bar.setRange(0, _STEPS if total else 0)
        self._bar.setValue(_STEPS * done // max(total, 1))

    def _cancel(self) -> None:
        self._waiting.clear()
        self._gateway.jobs.cancel(_JOB)
        self._show_progress("Stopping", 0, 0)
        self._gateway.said.emit("Scan cancelled. What it found is kept; Rescan carries on.")

    def _finished(self, report: ScanReport) -> None:
        self.skipped += report.skipped
        found = f"Found {counted(report.faces, 'face')} in {counted(report.photos, 'new photo')}."
        missing = f" {counted(report.missing, 'file')} went missing." if report.missing else ""
        videos = f" Left out {counted(report.videos, 'video')}." if report.videos else ""
        cloud = f" Left out {counted(report.placeholders, 'photo')} held only in the cloud." * bool(report.placeholders)
        self._gateway.said.emit((found if report.photos else "Found no new photos.") + missing + videos + cloud)
        self._ended()

    def _ended(self) -> None:
        self._gateway.reload()
        self._advance()

    def _refresh(self) -> None:
        cancel, *afterwards = self._buttons
        self.cancel.setEnabled(self.busy)
        for part in (self._bar, cancel):
            part.setVisible(self.busy)
        for part in afterwards:
            part.setVisible(not self.busy)
        if not self.busy:
            self.text.setText(f"Skipped {counted(len(self.skipped), 'file')}.")
        self.setVisible(self.busy or bool(self.skipped))

    def _list_skipped(self) -> None:
        dialog = QDialog(self.window())
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle("Skipped files")
        files = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        files.setAccessibleName("Skipped files, with reasons")
        files.setPlainText("\n\n".join(f"{shown(file.path)}\n    {shown(file.reason)}" for file in self.skipped))
        heading = label(f"Skipped {counted(len(self.skipped), 'file')}", "heading")
        close = button(action(dialog, "Close", dialog.accept, "Return"), "primary")
        dialog.setLayout(column(heading, files, row(None, close), gap=12, margins=(16, 16, 16, 16)))
        dialog.resize(680, 400)
        dialog.open()
