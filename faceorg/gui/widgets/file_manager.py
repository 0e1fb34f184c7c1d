"""Finds a photo's file, and shows it in the system's file manager."""

import os
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from showinfm.showinfm import show_in_file_manager, valid_file_manager

from faceorg.errors import InputError, explained
from faceorg.gui.backend.backend import Backend
from faceorg.gui.backend.window_library import WindowLibrary
from faceorg.gui.widgets import words
from faceorg.library.browsing import timeline


def show_photo(backend: Backend, photo: int, file: Path | None = None) -> None:
    """Select a photo's first file, or `file`, in the file manager. With no known file manager, open its folder."""

    def select(library: WindowLibrary) -> Path | None:
        found = timeline.photo(library.open, photo)
        path = present_file(replace(found, paths=[file]) if found and file else found)
        if not valid_file_manager():
            return path.parent
        with explained("Cannot start the file manager"):
            show_in_file_manager(str(path))
        return None

    def open_folder(folder: Path | None) -> None:
        if folder and not QDesktopServices.openUrl(QUrl.fromEncoded(folder.as_uri().encode())):
            backend.failed.emit(f"No file manager would open {words.shown(folder)}.")

    backend.start_task("file manager", lambda library, _: select(library), open_folder)


def present_file(photo: timeline.Photo | None) -> Path:
    """Return the first file of the photo that exists. This may wait for a slow disk, so call it in the background."""
    if photo is None:
        raise InputError("This photo has no file in the library's folders.")
    if found := next(filter(os.path.exists, photo.paths), None):
        return found
    raise InputError(f"{words.shown(photo.paths[0])} is missing. Connect its disk, or rescan if it has moved.")
