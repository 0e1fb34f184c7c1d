"""`faceorg` without a command opens the window.

When Qt cannot start, it aborts and may blame the wrong library, so this module finds and reports the real cause.
"""

import argparse
import ctypes
import os
import sys
from collections.abc import Mapping

from faceorg.errors import FaceorgError
from faceorg.places import default_library

# What Qt's wheels expect of Linux: each library, and the Debian package that has it.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
_WAYLAND = {"libwayland-client.so.0": "libwayland-client0", "libwayland-cursor.so.0": "libwayland-cursor0"}
_SCREENS = {"DISPLAY": _X11, "WAYLAND_DISPLAY": _WAYLAND}


def open_window(options: argparse.Namespace) -> int:
    from faceorg.library.scanning.scan import checked_folders

    folders = checked_folders(options.folders)
    _start_qt()
    from faceorg.gui.app import run

    return run(options.library or default_library(), options.models, folders)


def _start_qt() -> None:
    """Make the QApplication. If Qt finds no screen to use, the process ends with status 1 and one message."""
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise FaceorgError(_explain([str(error)])) from error
    messages: list[str] = []

    def collect(kind: QtMsgType, _context: object, message: str) -> None:
        messages.append(message.strip())
        if kind == QtMsgType.QtFatalMsg:
            print(f"faceorg: {_explain(messages)}", file=sys.stderr, flush=True)
            os._exit(1)  # Qt aborts when this returns, and no exception passes through it

    qInstallMessageHandler(collect)
    try:
        QApplication(["faceorg"])
    finally:
        qInstallMessageHandler(None)
    for message in messages:
        print(message, file=sys.stderr)


def _explain(messages: list[str]) -> str:
    cause = _linux_cause(messages) if sys.platform == "linux" else None
    reason = cause or "\n".join(["Qt says:", *messages])
    return f"Cannot open the window. {reason}\nThe commands in `faceorg --help` work without it."


def _linux_cause(messages: list[str]) -> str | None:
    screens = [name for name in _SCREENS if os.environ.get(name)]
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    usual = not platform or platform.startswith(("xcb", "wayland"))
    if usual and not screens:
        return "There is no display: neither DISPLAY nor WAYLAND_DISPLAY is set."
    if missing := _missing(_ALWAYS | (_SCREENS[screens[0]] if usual else {})):
        advice = f"On Debian or Ubuntu, run:\n  sudo apt install {' '.join(missing.values())}"
        return f"Qt cannot load {', '.join(missing)}. {advice}"
    if any("could not connect to display" in message for message in messages):
        return f"The display {os.environ.get('DISPLAY')!r} does not answer, or does not let this account in."
    return None


def _missing(packages: Mapping[str, str]) -> dict[str, str]:
    missing = {}
    for library, package in packages.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing[library] = package
    return missing
