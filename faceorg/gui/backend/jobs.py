"""Work that runs beside the write queue: reads and long tasks.

- Each job has a key. A newer job outdates the one with the same key, which then calls nothing back.
- Callbacks run on the main thread.
- Cancelling takes effect before the job starts, or at its next progress report.
"""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from faceorg.errors import Cancelled
from faceorg.gui.backend.workers import MainThread, release_memory
from faceorg.progress import Progress, silent

_REPORT_INTERVAL = 0.05  # seconds; more reports would only flood the event loop
_LONG = 1.0  # seconds; a job that took longer has probably freed much memory


@dataclass(eq=False)
class Job:
    key: Hashable
    work: Callable[[Progress], Any]
    done: Callable[[Any], object]
    progress: Progress = silent
    stopped: Callable[[], object] | None = None
    """This is called in place of `done` if the job failed or was cancelled."""
    cancelled: threading.Event = field(default_factory=threading.Event)
    stage: str = ""
    reported: float = 0.0


class Jobs:
    """Keeps track of the jobs under way. `report_error` is given what a job raised, on the main thread."""

    def __init__(self, main: MainThread, report_error: Callable[[Exception], None]) -> None:
        self._main, self._report_error = main, report_error
        self._current: dict[Hashable, Job] = {}
        self._unfinished: set[Job] = set()
        self._closed = False

    @property
    def idle(self) -> bool:
        return not self._unfinished

    def running(self, key: Hashable) -> bool:
        return key in self._current

    def start(self, job: Job, threads: Executor) -> None:
        if not self._closed:
            self.cancel(job.key)
            self._current[job.key] = job
            self._unfinished.add(job)
            threads.submit(self._run, job)

    def cancel(self, key: Hashable) -> None:
        if job := self._current.get(key):
            job.cancelled.set()

    def close(self) -> None:
        """Cancel every job, and start no more."""
        self._closed = True
        for job in self._unfinished:
            job.cancelled.set()
        self._current.clear()
        self._unfinished.clear()

    def _run(self, job: Job) -> None:
        result, error, start = None, None, time.monotonic()
        try:
            if not job.cancelled.is_set():
                result = job.work(partial(self._report, job))
        except Exception as caught:
            error = caught
        if time.monotonic() - start > _LONG:
            release_memory()
        self._main.post(partial(self._finish, job, result, error))

    def _report(self, job: Job, stage: str, done: int, total: int) -> None:
        if job.cancelled.is_set():
            raise Cancelled("Cancelled.")
        now = time.monotonic()
        if stage != job.stage or now - job.reported >= _REPORT_INTERVAL:
            job.stage, job.reported = stage, now
            self._main.post(partial(self._show, job, stage, done, total))

    def _show(self, job: Job, stage: str, done: int, total: int) -> None:
        if not job.cancelled.is_set():
            job.progress(stage, done, total)

    def _finish(self, job: Job, result: object, error: Exception | None) -> None:
        self._unfinished.discard(job)
        if self._current.get(job.key) is not job:
            return
        del self._current[job.key]
        if error is None and not job.cancelled.is_set():
            job.done(result)
            return
        if job.stopped:
            job.stopped()
        if error is not None and not isinstance(error, Cancelled):
            self._report_error(error)
