"""The window's size, position and screen, which are kept in the library's folder.

Losing them is harmless, so failures are silent.
"""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, Qt
from PySide6.QtWidgets import QWidget

from faceorg.gui.shell.pages import Pages

FILE = "window.ini"


def restore_state(window: QWidget, pages: Pages, library: Path) -> None:
    """Put the window as it was last time. Qt moves a window whose monitor has gone."""
    settings = window_settings(library)
    if isinstance(geometry := settings.value("geometry"), QByteArray):
        window.restoreGeometry(geometry)
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowFullScreen)  # that is for the viewer alone
    pages.show_screen(str(settings.value("screen")).lower())  # the first release wrote it with a capital


def save_state(window: QWidget, pages: Pages, library: Path) -> None:
    settings = window_settings(library)
    settings.setValue("geometry", window.saveGeometry())
    settings.setValue("screen", pages.wanted)
    settings.sync()


def window_settings(library: Path) -> QSettings:
    return QSettings(str(library / FILE), QSettings.Format.IniFormat)
