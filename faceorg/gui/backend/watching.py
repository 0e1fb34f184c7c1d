"""Run the folder watcher beside the window, and hand what it finds to the scan queue."""

import threading
from functools import partial
from pathlib import Path

from faceorg.errors import FaceorgError
from faceorg.gui.backend.backend import Backend
from faceorg.gui.backend.scan_queue import ScanQueue
from faceorg.gui.backend.workers import MainThread, lower_priority
from faceorg.library.open_library import OpenLibrary
from faceorg.library.scanning import preferences
from faceorg.library.scanning.disk_changes import Settled
from faceorg.library.scanning.watcher import Timing, Watcher

_POLL = 0.1  # seconds between checks of whether the queue has finished


class Watching:
    """Watches until the backend closes. It rests while Settings turns it off, and after a cancelled scan."""

    def __init__(self, backend: Backend, queue: ScanQueue, timing: Timing | None = None) -> None:
        self._backend, self._queue, self._main = backend, queue, MainThread(backend)
        self._library = OpenLibrary(backend.path, backs_up=False)
        self._watcher = Watcher(self._library, timing)
        self._handed_over = threading.Event()
        self._thread = threading.Thread(target=self._run, name="faceorg watcher", daemon=True)
        self._thread.start()
        backend.closing.connect(self.close)

    def close(self) -> None:
        self._main.close()
        self._watcher.stop.set()
        self._thread.join(timeout=3)  # a network drive that has gone may never answer

    def _run(self) -> None:
        lower_priority()
        with self._library:
            if self._library.store.writable:
                self._watcher.run(self._scan, self._failed, self._wanted)

    def _wanted(self) -> bool:
        """Wait for any scan to end, and return whether to look at the folders."""
        while self._queue.busy and not self._watcher.stop.wait(_POLL):
            pass
        return not self._queue.cancelled and preferences.watching(self._library)

    def _scan(self, paths: set[Path], settled: Settled) -> None:
        def hand_over() -> None:
            self._queue.refresh(paths, settled)
            self._handed_over.set()

        self._handed_over.clear()
        self._main.post(hand_over)
        while not self._handed_over.wait(_POLL) and not self._watcher.stop.is_set():
            pass

    def _failed(self, error: Exception) -> None:
        message = f"Cannot watch the folders: {error if isinstance(error, FaceorgError) else repr(error)}"
        self._main.post(partial(self._backend.failed.emit, message))
