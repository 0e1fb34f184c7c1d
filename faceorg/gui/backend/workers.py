"""What the backend's threads share: their connections, their way back to the main thread, and their memory."""

import ctypes
import os
import sys
import threading
from collections.abc import Callable

from PySide6.QtCore import QObject, Qt, Signal

from faceorg.gui.backend.window_library import WindowLibrary

_ARENA_MAX = -8  # glibc's M_ARENA_MAX


class MainThread(QObject):
    """Runs callbacks from any thread on the main thread, in the order in which they were posted, until `close`."""

    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._closed = False
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def post(self, callback: Callable[[], object]) -> None:
        self._posted.emit(callback)

    def close(self) -> None:
        self._closed = True

    def _call(self, callback: Callable[[], object]) -> None:
        if not self._closed:
            callback()


class ThreadConnections:
    """Gives each thread a connection of its own, which stays open until `close`."""

    def __init__(self, connect: Callable[[], WindowLibrary]) -> None:
        self._connect = connect
        self._libraries: dict[int, WindowLibrary] = {}

    def current(self) -> WindowLibrary:
        if (thread := threading.get_ident()) not in self._libraries:
            self._libraries[thread] = self._connect()
        return self._libraries[thread]

    def close(self) -> None:
        """Close every connection. The threads must have finished."""
        while self._libraries:
            self._libraries.popitem()[1].close()


def tune_process() -> None:
    """Set the interpreter and the allocator up for a window with busy threads beside it."""
    # The main thread gives way at each call into Qt or SQLite, and waits this long for its turn after each.
    # One paint makes hundreds of such calls.
    sys.setswitchinterval(0.0002)
    # glibc keeps what a thread freed for that thread alone, which after big tasks is hundreds of megabytes.
    _call_glibc("mallopt", _ARENA_MAX, 1)


def lower_priority() -> None:
    """Make the calling thread give way to the window. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        os.nice(5)


def release_memory() -> None:
    """Return freed memory to the system."""
    _call_glibc("malloc_trim", 0)


def _call_glibc(name: str, *values: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*values)
