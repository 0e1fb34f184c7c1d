"""Scans and changes of model pack. They take turns in the background, under one progress strip."""

import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QFrame, QPlainTextEdit, QProgressBar, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.backend.pacing import TimeLeft, grouping_meanwhile
from faceorg.gui.widgets.controls import Line, action, button, column, label, row
from faceorg.gui.widgets.packs import after_terms
from faceorg.gui.widgets.words import counted, shown
from faceorg.library import settings
from faceorg.library.library import Library
from faceorg.library.records import PackChange
from faceorg.library.scanning.scan import ScanReport, Skipped, checked_folders
from faceorg.progress import Progress

_JOB = "scan"
_STEPS = 1000  # a progress bar counts in 32 bits, and a download may not
_POLL = 0.05  # seconds between a paused job's looks at whether it is cancelled


def _summary(report: ScanReport) -> str:
    found = "Found no new photos."
    if report.photos:
        found = f"Found {counted(report.faces, 'face')} in {counted(report.photos, 'new photo')}."
        if report.unchanged:
            were = "was a copy" if report.unchanged == 1 else "were copies"
            found += f" {counted(report.unchanged, 'other file')} {were} or known already."
    return found + (f" {counted(report.missing, 'file')} went missing." if report.missing else "")


class ScanStrip(QFrame):
    """Visible during a scan, and afterwards if it left files out."""

    busy_changed = Signal()
    _grouped = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._waiting: list[tuple[Any, Callable[[Any], None]]] = []
        self._paused, self._time_left = threading.Event(), TimeLeft()
        self._scanning = False
        self._videos = self._placeholders = 0
        self._last_report = "", 0, 0
        self.skipped: list[Skipped] = []
        self.first_pack: str | None = None
        """What the user chose for a library that has no pack yet. The first scan asks about its terms."""
        self.setObjectName("strip")
        self.text = Line()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setAccessibleName("Scan progress")
        self._bar.setFixedWidth(280)
        self.pause = action(self, "Pause scan", self._pause, "Ctrl+P")
        self.pause.setShortcutContext(Qt.ShortcutContext.WindowShortcut)
        self.cancel = action(self, "Cancel scan", self._cancel, "Ctrl+.")
        self.cancel.setIconText("Cancel")
        self.list_skipped = action(self, "See why", lambda: show_skipped(self, self.skipped, self._left_out()))
        offered = self.pause, self.cancel, self.list_skipped, action(self, "Dismiss", self.hide)
        self._buttons = [button(does) for does in offered]
        self.setLayout(row(self.text, self._bar, *self._buttons, gap=12, margins=(16, 8, 16, 8)))
        self._grouped.connect(backend.reload, Qt.ConnectionType.QueuedConnection)
        self._refresh()
        if unfinished := backend.peek(Library.next_pack):
            self._change_pack(unfinished, accept_terms=False)

    @property
    def busy(self) -> bool:
        return self._backend.jobs.running(_JOB)

    @property
    def needs_pack(self) -> bool:
        return self._backend.peek(Library.pack) is None

    @property
    def own_models(self) -> Path | None:
        """The folder of a pack that faceorg was started with."""
        return self._backend.peek(lambda library: settings.own_models(library._open))

    def scan(self, folders: Sequence[Path] = (), *, full: bool = False) -> None:
        """Add folders, or with none refresh the known ones. During a scan, they wait their turn."""
        pack = self.first_pack if self.needs_pack else None
        start = partial(self._queue, partial(self._scan, folders, full, pack), self._scanned)
        if pack:
            after_terms(self, pack, start)
        else:
            start()

    def use_pack(self, pack: str | Path) -> None:
        """Asks first, if the pack has terms to accept."""
        after_terms(self, pack, partial(self._change_pack, pack, accept_terms=True))

    def _change_pack(self, pack: str | Path, *, accept_terms: bool) -> None:
        def change(library: Library, progress: Progress) -> PackChange:
            return library.use_pack(pack, accept_terms=accept_terms, progress=progress)

        self._queue(change, self._pack_changed)

    def _scan(
        self, folders: Sequence[Path], full: bool, pack: str | None, library: Library, progress: Progress
    ) -> ScanReport:
        """On the job's thread."""

        def group(report: Progress) -> None:
            library.group(progress=report)
            self._grouped.emit()

        if pack and not library.pack():
            checked_folders(folders)  # before a download
            library.use_pack(pack, accept_terms=True, progress=progress)
        scan = partial(library.scan, full=True) if full else library.scan
        return scan(*folders, progress=grouping_meanwhile(progress, group))

    def _queue(self, work: Any, done: Callable[[Any], None]) -> None:
        self._waiting.append((work, done))
        if not self.busy:
            self.skipped, self._videos, self._placeholders = [], 0, 0
            self._advance()

    def _advance(self) -> None:
        if self._waiting:
            work, done = self._waiting.pop(0)
            self._scanning = done == self._scanned
            self._backend.jobs.start(
                _JOB,
                lambda library, progress: work(library, partial(self._unless_paused, progress)),
                done,
                progress=self._show_progress,
                stopped=self._ended,
            )
            self._show_progress("Starting", 0, 0)
        else:
            self._paused.clear()
        self._refresh()
        self.busy_changed.emit()

    def _unless_paused(self, progress: Progress, stage: str, done: int, total: int) -> None:
        progress(stage, done, total)
        while self._paused.is_set():
            time.sleep(_POLL)
            progress(stage, done, total)

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        self._last_report, paused = (stage, done, total), self._paused.is_set()
        amount = "" if not total else f"{done:,} of {total:,}" if total < 10**6 else f"{done / total:.0%}"
        doing = "Paused" if paused else stage[:1].upper() + stage[1:] + "…" * (not total)
        left = "" if paused else self._time_left.words(stage, done, total)
        self.text.setText("  ·  ".join(filter(None, (doing, amount, left))))
        self._bar.setRange(0, _STEPS if total or paused else 0)
        self._bar.setValue(_STEPS * done // total if total else 0)

    def _pause(self) -> None:
        (self._paused.clear if self._paused.is_set() else self._paused.set)()
        self._time_left.restart()
        self._show_progress(*self._last_report)
        self._refresh()

    def _cancel(self) -> None:
        self._waiting.clear()
        self._backend.jobs.cancel(_JOB)
        self._paused.clear()
        self._show_progress("Stopping", 0, 0)
        scan = "Scan cancelled. What it found is kept; Rescan carries on."
        self._backend.said.emit(scan if self._scanning else "Stopped. Settings can resume the change, or give it up.")

    def _scanned(self, report: ScanReport) -> None:
        self.skipped += report.skipped
        self._videos += report.videos
        self._placeholders += report.placeholders
        self._backend.said.emit(_summary(report))
        self._ended()

    def _pack_changed(self, change: PackChange) -> None:
        failed = f" Could not describe {counted(change.left_out, 'face')}; their names are kept."
        self._backend.said.emit(f"The library uses {change.pack}." + failed * bool(change.left_out))
        self._ended()

    def _ended(self) -> None:
        self._backend.reload()
        self._advance()

    def _left_out(self) -> list[str]:
        return left_out(self._videos, self._placeholders)

    def _refresh(self) -> None:
        busy = self.busy
        self.pause.setIconText("Resume" if self._paused.is_set() else "Pause")
        for does in (self.pause, self.cancel):
            does.setEnabled(busy)
        wanted = busy, busy, busy, not busy and bool(self.skipped), not busy
        for part, visible in zip((self._bar, *self._buttons), wanted, strict=True):
            part.setVisible(visible)
        notes = [f"Skipped {counted(len(self.skipped), 'file')}."] * bool(self.skipped) + self._left_out()
        if not busy:
            self.text.setText(" ".join(notes))
        self.setVisible(busy or bool(notes))


def left_out(videos: int, placeholders: int) -> list[str]:
    """Sentences."""
    cloud = f"Left out {counted(placeholders, 'photo')} held only in the cloud."
    return [f"Left out {counted(videos, 'video')}."] * bool(videos) + [cloud] * bool(placeholders)


def show_skipped(parent: QWidget, skipped: Sequence[Skipped], also: Sequence[str]) -> None:
    dialog = QDialog(parent.window())
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Skipped files")
    files = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    files.setAccessibleName("Skipped files, with reasons")
    files.setPlainText("\n\n".join(f"{shown(file.path)}\n    {shown(file.reason)}" for file in skipped))
    heading = label(f"Skipped {counted(len(skipped), 'file')}", "heading")
    advice = label(" ".join([*also, "Mend or replace a file, and Rescan reads it."]), "muted", wrap=True)
    close = button(action(dialog, "Close", dialog.accept, "Return"), "primary")
    dialog.setLayout(column(heading, files, advice, row(None, close), gap=12, margins=(16, 16, 16, 16)))
    dialog.resize(680, 400)
    dialog.open()
