"""What the window shows while the library has no faces."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtSvgWidgets import QSvgWidget
from PySide6.QtWidgets import QFrame

from faceorg.gui.controls import action, button, column, label, row
from faceorg.places import bundled

_FIRST = "Find the people in your photos", "Choose a folder of photos, or drop one on this window."
_BUSY = "Looking for faces", "Your people appear here as soon as the scan is done."
_NONE = "No faces found yet", "Choose another folder of photos, or drop one on this window."


class Welcome(QFrame):
    def __init__(self, choose_folder: Callable[[], object]) -> None:
        super().__init__()
        logo = QSvgWidget(str(bundled("resources") / "icons" / "faceorg.svg"))
        logo.setFixedSize(96, 96)
        self.title, self._advice = label(role="title"), label(role="muted")
        self._choose = action(self, "Choose a folder…", choose_folder, "Return", "Enter")
        choose = button(self._choose, "primary")
        promise = label("Your photos stay on this computer, and are never changed.", "muted")
        layout = column(None, logo, self.title, self._advice, choose, None, promise, gap=14, margins=(24, 24, 24, 24))
        layout.insertSpacing(4, 8)
        for part in (logo, self.title, self._advice, choose, promise):
            layout.setAlignment(part, Qt.AlignmentFlag.AlignHCenter)
        self.setLayout(row(layout))
        self.setFocusProxy(choose)

    def explain(self, *, scanning: bool, has_folders: bool) -> None:
        title, advice = _BUSY if scanning else _NONE if has_folders else _FIRST
        self.title.setText(title)
        self._advice.setText(advice)
        self._choose.setIconText("Add another folder…" if has_folders else "Choose a folder…")
