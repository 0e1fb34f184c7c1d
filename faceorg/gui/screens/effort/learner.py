"""Learns from the corrections in the background.

The learner runs `faceorg learn` in a process of its own: on macOS, faiss and scikit-learn each bring their own OpenMP,
and a crash there must not take the window with it. An attempt is one transaction, so it may be killed at any time.
"""

import json
import sys
from pathlib import Path
from typing import Self

from PySide6.QtCore import QObject, QProcess, Signal

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.effort.wording import outcome
from faceorg.library.learning.learn import ENOUGH
from faceorg.library.records import Learning


def command(library: Path) -> list[str]:
    """Return the command that learns from a library's corrections.

    In a frozen build the executable is faceorg itself. -P keeps the working folder out of the import path.
    """
    module = [] if getattr(sys, "frozen", False) else ["-P", "-m", "faceorg"]
    return [sys.executable, *module, "learn", "--json", "--library", str(library)]


class Learner(QObject):
    """Starts learning by itself after `ENOUGH` new examples, and stops when its backend closes."""

    busy_changed = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._backend = backend
        self._process: QProcess | None = None
        self._untried = self._failed_at = 0  # examples; after a failure, `ENOUGH` more are needed to try again
        backend.changed.connect(self._count)
        backend.reloaded.connect(self._count)
        backend.closing.connect(self.close)

    @classmethod
    def of(cls, backend: Backend) -> Self:
        """Return the backend's learner, creating it on first use."""
        return backend.findChild(cls) or cls(backend)

    @property
    def busy(self) -> bool:
        return self._process is not None

    def learn(self) -> None:
        if self.busy:
            return
        program, *arguments = command(self._backend.path)
        self._process = process = QProcess(self)
        process.finished.connect(self._finish)
        process.errorOccurred.connect(self._not_started)
        self.busy_changed.emit()
        process.start(program, arguments)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            process.blockSignals(True)
            process.kill()
            process.waitForFinished()

    def _count(self) -> None:
        if not self.busy:
            self._backend.start_task("untried", lambda library, _: library.untried_examples(), self._consider)

    def _consider(self, untried: int) -> None:
        self._untried, self._failed_at = untried, min(self._failed_at, untried)
        if untried >= self._failed_at + ENOUGH:
            self.learn()

    def _not_started(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self._finish(1, QProcess.ExitStatus.CrashExit)

    def _finish(self, code: int, status: QProcess.ExitStatus) -> None:
        if (process := self._process) is None:
            return
        self._process, self._failed_at = None, self._untried
        if code or status != QProcess.ExitStatus.NormalExit:
            reason = _last_line(process, QProcess.ProcessChannel.StandardError) or process.errorString()
            self._backend.failed.emit(f"Could not learn from your corrections. {reason.removeprefix('faceorg: ')}")
        elif attempt := json.loads(_last_line(process, QProcess.ProcessChannel.StandardOutput) or "null"):
            self._failed_at = 0
            self._backend.said.emit(outcome(Learning(**attempt)))
            self._backend.reload()
        else:
            self._backend.said.emit("There is no new correction to learn from.")
        process.deleteLater()
        self.busy_changed.emit()


def _last_line(process: QProcess, channel: QProcess.ProcessChannel) -> str:
    process.setReadChannel(channel)
    printed = bytes(process.readAll().data()) if process.isOpen() else b""
    return printed.decode(errors="replace").strip().rpartition("\n")[2]
