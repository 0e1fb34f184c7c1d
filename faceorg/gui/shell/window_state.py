"""The window's size, position and screen, kept with the library. Losing them is harmless, so failures are silent."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings

from faceorg.gui.window import Window

FILE = "window.ini"


def recall(window: Window) -> None:
    """Qt moves a window that would be on a monitor that has gone."""
    kept = kept_in(window.backend.path)
    if isinstance(geometry := kept.value("geometry"), QByteArray):
        window.restoreGeometry(geometry)
    window.pages.show_screen(str(kept.value("screen")))


def remember(window: Window) -> None:
    kept = kept_in(window.backend.path)
    kept.setValue("geometry", window.saveGeometry())
    kept.setValue("screen", window.pages.wanted)
    kept.sync()


def kept_in(library: Path) -> QSettings:
    return QSettings(str(library / FILE), QSettings.Format.IniFormat)
