"""Who has a library open. Each connection shares a lock on the folder, and a restore takes it alone.

The system frees the lock of a process that dies. Windows needs none, since it refuses to move an open file.
"""

import os
import sys
import weakref
from contextlib import suppress
from pathlib import Path

from faceorg.errors import FaceorgError


class LibraryLock:
    def __init__(self, folder: Path, *, alone: bool = False) -> None:
        """A connection waits for a restore to end. A restore does not wait."""
        self._release = None
        if sys.platform != "win32":
            import fcntl

            handle = os.open(folder, os.O_RDONLY)
            self._release = weakref.finalize(self, os.close, handle)
            with suppress(OSError):  # a file system without such locks
                try:
                    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
                except BlockingIOError:
                    self.close()
                    message = f"The library {folder} is open in a window or another command. Close that first."
                    raise FaceorgError(message) from None

    def close(self) -> None:
        if self._release:
            self._release()
