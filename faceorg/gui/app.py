"""Starting the window."""

import signal
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from faceorg.gui import theme
from faceorg.gui.gateway import Gateway
from faceorg.gui.window import Window
from faceorg.library import backups
from faceorg.library.catalogue import FILE_NAME


def run(library: Path, models: Path | None, folders: Sequence[Path]) -> int:
    """Open the window, add the folders, and give the exit status. Raises `FaceorgError` for an unusable library."""
    app = QApplication(["faceorg"])
    app.setDesktopFileName("faceorg")
    theme.follow_system(app)
    gateway = Gateway(library, models)
    try:
        window = Window(gateway)
        window.show()
        window.add_folders(folders)
        signal.signal(signal.SIGINT, lambda *_: QTimer.singleShot(0, window.close))
        heartbeat = QTimer(window, interval=250)  # Python sees a signal only while Python code runs
        heartbeat.timeout.connect(lambda: None)
        heartbeat.start()
        with backups.kept_up(gateway.path / FILE_NAME, gateway.failed.emit):
            return app.exec()
    finally:
        gateway.close()
