"""The offer, on a person's page, of the faces that should follow those that the user has moved."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.people.commands import name_by_id
from faceorg.gui.screens.people.dialogs import FollowersDialog
from faceorg.gui.widgets.controls import Line, action, button, column, row
from faceorg.gui.widgets.face_painting import SMOOTH, paint_face
from faceorg.library.records import Followers
from faceorg.text import counted

_FACE = 52
_SHOWN = 2


class FollowerStrip(QFrame):
    decided = Signal(object, object)
    """Carries the offer, and the faces that the user leaves out."""

    def __init__(self, keys: QWidget, backend: Backend) -> None:
        """The shortcuts work while the focus is anywhere inside `keys`."""
        super().__init__()
        self._backend = backend
        self.offer: Followers | None = None
        self.text = Line()
        self._actions = [
            self._action(keys, "Move the followers", "Move them", "J", lambda offer: self.decided.emit(offer, [])),
            self._action(keys, "Choose among the followers", "Choose…", "L", self._choose),
            self._action(keys, "Leave the followers", "Leave", "Shift+J", lambda it: self.decided.emit(it, it.faces)),
        ]
        self.setObjectName("strip")
        self.setAccessibleName("Faces that should follow")
        buttons, left = row(*map(button, self._actions), None, gap=8), 32 + _SHOWN * (_FACE + 4)
        self.setLayout(column(self.text, buttons, gap=4, margins=(left, 8, 16, 8)))
        backend.face_pictures.ready.connect(self._repaint)
        self.show_offer(None)

    def show_offer(self, offer: Followers | None) -> None:
        self.offer = offer
        for each in self._actions:
            each.setEnabled(offer is not None)
        self.setHidden(offer is None)
        if offer:
            self.text.setText(f"Move {counted(len(offer.faces), 'more face')} {self._route(offer)}?")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the surest follower and the least sure."""
        super().paintEvent(event)
        if self.offer:
            with QPainter(self) as painter:
                painter.setRenderHints(SMOOTH)
                for place, face in enumerate(dict.fromkeys([self.offer.faces[0], self.offer.faces[-1]])):
                    square = QRectF(24 + place * (_FACE + 4), (self.height() - _FACE) // 2, _FACE, _FACE)
                    paint_face(painter, self._backend.face_pictures, square, face)

    def _route(self, offer: Followers) -> str:
        to = name_by_id(self._backend, offer.target) if offer.target else "join those that you removed"
        return f"from {name_by_id(self._backend, offer.source)} to {to}"

    def _action(self, keys: QWidget, text: str, short: str, key: str, do: Callable[[Followers], object]) -> QAction:
        made = action(keys, text, lambda: self.offer and do(self.offer), key)
        made.setIconText(f"{short}  ({key})")
        made.setAutoRepeat(False)
        return made

    def _choose(self, offer: Followers) -> None:
        title = f"Move {self._route(offer)}"
        FollowersDialog(self.window(), self._backend, title, offer.faces, partial(self.decided.emit, offer)).open()

    def _repaint(self) -> None:
        self.update()
