"""The queue through which the window makes every correction, undo, redo and other small write.

- Writes run one at a time, in the order in which they were queued, on one thread with its own connection.
- No write is dropped: a write that fails is reported, and closing waits for the rest.
- Each write's `Outcome` is handed over on the main thread, in the same order.
"""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from faceorg.gui.backend.window_library import WindowLibrary
from faceorg.gui.backend.workers import MainThread
from faceorg.library.records import Change, Correction

_log = logging.getLogger(__name__)


@dataclass
class Outcome:
    """What one write did."""

    result: Any = None
    error: Exception | None = None
    changes: list[Change] = field(default_factory=list)
    latest: Correction | None = None
    """The latest correction in force just after the write, if the write changed anything."""


class WriteQueue:
    """With `synchronous`, which is for tests, a write runs on the calling thread before `add` returns."""

    def __init__(self, library: WindowLibrary, main: MainThread, *, synchronous: bool) -> None:
        self._library, self._main = library, main
        self._thread = None if synchronous else ThreadPoolExecutor(1, "faceorg writes")
        self._unfinished: deque[Callable[[], None]] = deque()
        self._running_here = False
        self._unreported: deque[Exception] = deque()
        self.failures = 0
        """How many writes have failed. The queue's thread counts them, so the main thread may not know them all yet."""

    def __len__(self) -> int:
        """Return the number of writes whose outcome has not been handed over."""
        return len(self._unfinished)

    def add(self, work: Callable[[WindowLibrary], object], finish: Callable[[Outcome], None]) -> None:
        write = partial(self._write, work, finish)
        self._unfinished.append(write)
        if self._thread:
            self._thread.submit(write)
        elif not self._running_here:  # a write that a callback adds waits until that callback has returned
            self._running_here = True
            try:
                while self._unfinished:
                    self._unfinished[0]()
            finally:
                self._running_here = False

    def close(self) -> None:
        """Wait until every queued write has been made, and close the connection."""
        if self._thread:
            self._thread.shutdown()
        self._library.close()
        while self._unreported:  # there is no window left to show them
            _log.error("A correction could not be saved: %s", self._unreported.popleft())

    def _write(self, work: Callable[[WindowLibrary], object], finish: Callable[[Outcome], None]) -> None:
        outcome, listeners = Outcome(), self._library.open.listeners
        listeners.append(outcome.changes.append)
        try:
            outcome.result = work(self._library)
            if outcome.changes:
                outcome.latest = self._library.open.journal.next_undo()
        except Exception as error:
            outcome.error = error
            self.failures += 1
            self._unreported.append(error)
        finally:
            listeners.remove(outcome.changes.append)

        def hand_over() -> None:
            self._unfinished.popleft()
            if outcome.error:
                self._unreported.remove(outcome.error)
            finish(outcome)

        if self._thread:
            self._main.post(hand_over)
        else:
            hand_over()
