"""The strips that every screen shares: an error above; the last message, undo, redo and the cost below."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets.controls import Line, action, button, label, row, tooltip
from faceorg.gui.widgets.words import describe_correction, shown

_COST = "The effort of your corrections so far:\n1 to add a face, 1 to merge, 6 to remove a face."


class ErrorBanner(QFrame):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.setObjectName("error")
        self.text = label(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        layout = row(self.text, button(action(self, "Dismiss", self.hide)), gap=16, margins=(16, 10, 16, 10))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()
        backend.failed.connect(self._show_error)
        backend.changed.connect(self.hide)

    def _show_error(self, message: str) -> None:
        self.text.setText(shown(message))
        self.show()


class StatusBar(QFrame):
    def __init__(self, backend: Backend, undo: Callable[[], object], redo: Callable[[], object]) -> None:
        super().__init__()
        self._backend = backend
        self.setObjectName("status")
        self.message = Line("muted")
        self.undo = action(self, "Undo", undo, "Ctrl+Z", icon="undo")
        self.redo = action(self, "Redo", redo, "Ctrl+Shift+Z", "Ctrl+Y", icon="redo")
        self.cost = label(role="pill")
        self.cost.setToolTip(tooltip(_COST))
        buttons = button(self.undo, "quiet"), button(self.redo, "quiet")
        self.cost.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self.setLayout(row(self.message, *buttons, self.cost, gap=8, margins=(16, 6, 16, 6)))
        backend.said.connect(self.message.setText)
        backend.changed.connect(self._refresh)
        backend.reloaded.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        for does, verb, correction in (
            (self.undo, "Undo", self._backend.next_undo()),
            (self.redo, "Redo", self._backend.next_redo()),
        ):
            does.setEnabled(correction is not None)
            does.setText(f"{verb} {describe_correction(correction)}" if correction else verb)
            does.setIconText(does.text())
        self.cost.setText(f"Cost {self._backend.cost():,}")
