"""The one way to work off the main thread.

- A job has its own thread and its own `Library`. Its callbacks run on the main thread.
- Jobs have keys. A newer job outdates the one with the same key, whose result is dropped.
- Cancelling takes effect at the job's next progress report.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from faceorg.errors import Cancelled, FaceorgError
from faceorg.gui.backend import heap
from faceorg.library.library import Library
from faceorg.progress import Progress, silent

T = TypeVar("T")
Work = Callable[[Library, Progress], T]

_REPORT_INTERVAL = 0.05  # seconds; more would only flood the event loop


@dataclass(eq=False)
class _Job:
    key: Hashable
    work: Work[Any]
    done: Callable[[Any], object]
    progress: Progress
    stopped: Callable[[], object]
    cancelled: threading.Event = field(default_factory=threading.Event)
    stage: str = ""
    reported: float = 0.0


class Jobs(QObject):
    failed = Signal(str)
    _posted = Signal(object)

    def __init__(self, open_library: Callable[[], Library], parent: QObject | None = None) -> None:
        super().__init__(parent)
        # The main thread gives way at each call into Qt or SQLite, and would wait 5 ms for its turn after each.
        sys.setswitchinterval(0.001)
        heap.share()
        self._open_library = open_library
        self._current: dict[Hashable, _Job] = {}
        self._threads: dict[_Job, threading.Thread] = {}
        self._closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self._threads

    def running(self, key: Hashable) -> bool:
        return key in self._current

    def start(
        self,
        key: Hashable,
        work: Work[T],
        done: Callable[[T], object],
        *,
        progress: Progress = silent,
        stopped: Callable[[], object] = lambda: None,
    ) -> None:
        """`done` gets the result. `stopped` is called instead if the job failed or was cancelled."""
        if self._closed:
            return
        self.cancel(key)
        job = self._current[key] = _Job(key, work, done, progress, stopped)
        self._threads[job] = threading.Thread(target=self._run, args=(job,), name="faceorg job")
        self._threads[job].start()

    def cancel(self, key: Hashable) -> None:
        if job := self._current.get(key):
            job.cancelled.set()

    def close(self) -> None:
        """Cancel every job and wait for it. No callback runs afterwards."""
        self._closed = True
        self._current.clear()
        for job in self._threads:
            job.cancelled.set()
        for thread in self._threads.values():
            thread.join()
        self._threads.clear()

    def _run(self, job: _Job) -> None:
        result, error, start = None, None, time.monotonic()
        if sys.platform == "linux":  # where this lowers only this thread and those that it starts
            os.nice(5)
        try:
            with self._open_library() as library:
                result = job.work(library, partial(self._report, job))
        except Exception as caught:
            error = caught
        if time.monotonic() - start > 1:
            heap.give_back()
        self._posted.emit(partial(self._finish, job, result, error))

    def _report(self, job: _Job, stage: str, done: int, total: int) -> None:
        if job.cancelled.is_set():
            raise Cancelled("Cancelled.")
        now = time.monotonic()
        if stage != job.stage or now - job.reported >= _REPORT_INTERVAL:
            job.stage, job.reported = stage, now
            self._posted.emit(partial(self._show, job, stage, done, total))

    def _call(self, callback: Callable[[], None]) -> None:
        if not self._closed:
            callback()

    def _show(self, job: _Job, stage: str, done: int, total: int) -> None:
        if not job.cancelled.is_set():
            job.progress(stage, done, total)

    def _finish(self, job: _Job, result: object, error: Exception | None) -> None:
        self._threads.pop(job).join()
        if self._current.get(job.key) is not job:
            return
        del self._current[job.key]
        if error is None and not job.cancelled.is_set():
            job.done(result)
            return
        job.stopped()
        if error is None or isinstance(error, Cancelled):
            return
        if isinstance(error, FaceorgError):
            self.failed.emit(str(error))
        else:
            self.failed.emit(f"Something unexpected went wrong: {error!r}")
            raise error  # to sys.excepthook, with its traceback
