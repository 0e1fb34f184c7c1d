"""Showing a photo in the system's file manager. No shell ever sees its path."""

import os
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from faceorg.errors import InputError
from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets import words
from faceorg.library.browsing import timeline
from faceorg.library.library import Library

_PATIENCE = 5  # seconds
_SERVICE = "org.freedesktop.FileManager1"


def show_photo(backend: Backend, photo: int) -> None:
    """Selects the file where the system can, and otherwise opens its folder."""

    def open_folder(folder: Path | None) -> None:
        if folder and not QDesktopServices.openUrl(QUrl.fromEncoded(folder.as_uri().encode())):
            backend.failed.emit(f"No file manager would open {words.shown(folder)}.")

    def select(library: Library) -> Path | None:
        path = present_file(timeline.photo(library._open, photo))
        return None if _selected(path) else path.parent

    backend.jobs.start("file manager", lambda library, _: select(library), open_folder)


def present_file(photo: timeline.Photo | None) -> Path:
    """Return the first file of the photo that exists. This may wait for a slow disk, so call it in the background."""
    if photo is None:
        raise InputError("This photo has no file in the library's folders.")
    if found := next(filter(os.path.exists, photo.paths), None):
        return found
    raise InputError(f"{words.shown(photo.paths[0])} is missing. Connect its disk, or rescan if it has moved.")


def command(path: Path, platform: str) -> list[str]:
    if platform == "darwin":
        return ["open", "-R", str(path)]
    if platform == "win32":
        return ["explorer", "/select,", str(path)]
    # The address is percent-encoded, so it has no comma at which dbus-send would split it.
    call = ["/org/freedesktop/FileManager1", f"{_SERVICE}.ShowItems", f"array:string:{path.as_uri()}", "string:"]
    return ["dbus-send", "--session", "--print-reply", f"--dest={_SERVICE}", *call]


def _selected(path: Path) -> bool:
    try:
        done = subprocess.run(command(path, sys.platform), capture_output=True, timeout=_PATIENCE, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0 or os.name == "nt"  # Explorer reports failure even when it succeeds
