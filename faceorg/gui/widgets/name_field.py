"""A person's name that can be edited in place, and the list of people that opens under a field."""

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets.controls import column
from faceorg.gui.widgets.people_list import PeopleList, matching

_ROWS = 5
_INSET = 8  # pixels from the edge of a field to its text
_NARROWEST, _WIDEST = 220, 340  # pixels
_ENTER = Qt.Key.Key_Return, Qt.Key.Key_Enter
_ARROWS = {Qt.Key.Key_Up.value: -1, Qt.Key.Key_Down.value: 1}


class Choices(QFrame):
    """A list of people that opens under a field, or above it if there is no room.

    It is drawn on top of the widget `over`, and leaves the focus in the field.
    """

    def __init__(self, backend: Backend, over: QWidget) -> None:
        super().__init__(over)
        self.people = PeopleList(backend)
        self.people.setSelectionMode(PeopleList.SelectionMode.SingleSelection)
        self.people.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setObjectName("choices")
        self.setLayout(column(self.people, margins=(0, 6, 0, 6)))
        self.hide()

    def open_under(self, field: QWidget, people: list[int]) -> None:
        over = self.parentWidget() or field
        corner, width = field.mapTo(over, QPoint()), min(max(field.width(), _NARROWEST), _WIDEST)
        height = self.people.cell_size().height() * max(1, min(len(people), _ROWS)) + 14
        below, above = corner.y() + field.height() + 4, corner.y() - height - 4
        top = above if below + height > over.height() and above >= 0 else below
        self.setGeometry(min(corner.x(), over.width() - width), top, width, height)
        self.show()
        self.raise_()
        self.people.show_ids(people, keep_place=False)


class NameField(QLineEdit):
    """Enter keeps what was typed and Esc drops it. Known names are listed meanwhile, none of them highlighted."""

    left = Signal()

    def __init__(self, backend: Backend, over: QWidget) -> None:
        super().__init__(over)
        self._backend = backend
        self.choices = Choices(backend, over)
        self.setAccessibleName("Name")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.textEdited.connect(self._offer)
        self.editingFinished.connect(self.choices.hide)
        self.choices.people.clicked.connect(self._keep)

    def event(self, event: QEvent) -> bool:
        ours = isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Escape, *_ENTER, *_ARROWS)
        if ours and event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint a long name with an ellipsis, so that it does not end in half a letter."""
        room = self.rect().adjusted(_INSET, 0, -_INSET, 0)
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, room.width())
        if self.hasFocus() or text == self.text():
            super().paintEvent(event)
        else:
            with QPainter(self) as painter:
                painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.setModified(False)
            self._leave()
        elif event.key() in _ENTER:
            self._keep()
        elif event.key() in _ARROWS and self.choices.isVisible():
            self.choices.people.highlight(_ARROWS[event.key()])
        else:
            super().keyPressEvent(event)

    def _offer(self, text: str) -> None:
        named = (person for person in self._backend.people.values() if person.name)
        if text.strip() and (found := matching(text, named)):
            self.choices.open_under(self, found)
            self.choices.people.select([])
        else:
            self.choices.hide()

    def _keep(self) -> None:
        chosen = self.choices.people.selected() if self.choices.isVisible() else []
        if chosen and (person := self._backend.people.get(chosen[0])):
            self.setText(person.name or "")
            self.setModified(True)
        self._leave()

    def _leave(self) -> None:
        self.editingFinished.emit()
        self.left.emit()
