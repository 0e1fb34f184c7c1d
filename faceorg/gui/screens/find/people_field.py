"""A field that takes several people: type, choose from the list that opens, and each becomes a chip."""

from functools import partial

from PySide6.QtCore import QCoreApplication, QEvent, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSizePolicy, QToolButton, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets.controls import action, button, column, label, tooltip
from faceorg.gui.widgets.name_field import Choices
from faceorg.gui.widgets.words import name_of
from faceorg.library.browsing import searches

_COLUMNS = 2  # of chips
_MOST = 6  # chips; the last one stands for the rest
_CHIP_TEXT = 64  # pixels
_Key = Qt.Key


class PeopleField(QWidget):
    edited = Signal()
    left = Signal()
    """Enter was pressed with nothing typed."""

    def __init__(self, backend: Backend, title: str, over: QWidget) -> None:
        """The list of matching people opens on top of `over`."""
        super().__init__()
        self._backend = backend
        self.people: tuple[int, ...] = ()
        """The people as they were chosen, before any later merge, so that undoing a merge brings each one back."""
        self.chips: list[QToolButton] = []
        self.field = QLineEdit(placeholderText="Type a name")
        self.field.setAccessibleName(title)
        self.field.installEventFilter(self)
        self.setFocusProxy(self.field)
        self._popup = Choices(backend, over)
        self.choices = self._popup.people
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self._grid.setColumnStretch(_COLUMNS, 1)
        self.setLayout(column(label(title, "muted"), self.field, self._grid, None, gap=4))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.field.textEdited.connect(lambda text: self._offer() if text.strip() else self._popup.hide())
        self.choices.clicked.connect(self._take)

    def show_people(self, people: tuple[int, ...]) -> None:
        self.people = people
        self.field.clear()
        self._popup.hide()
        self.refresh()

    def refresh(self) -> None:
        """Make the chips again, to show each person as they are after any rename or merge."""
        for chip in self.chips:
            self._grid.removeWidget(chip)
            chip.hide()
            chip.deleteLater()
        now = list(dict.fromkeys(map(self._merged_into, self.people)))
        groups = [[person] for person in now]
        if len(now) > _MOST:
            groups[_MOST - 1 :] = [now[_MOST - 1 :]]
        self.chips = [self._chip(group) for group in groups]
        for place, chip in enumerate(self.chips):
            self._grid.addWidget(chip, *divmod(place, _COLUMNS))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self._popup.hide()
        elif event.type() == QEvent.Type.MouseButtonPress:
            self._offer()
        return event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and self._press(event)

    def _press(self, event: QKeyEvent) -> bool:
        key, offering = event.key(), self._popup.isVisible()
        if key in (_Key.Key_Up, _Key.Key_Down, _Key.Key_PageUp, _Key.Key_PageDown) and offering:
            QCoreApplication.sendEvent(self.choices, event)
        elif key in (_Key.Key_Return, _Key.Key_Enter) and offering:
            self._take()
        elif key == _Key.Key_Down or (key in (_Key.Key_Return, _Key.Key_Enter) and self.field.text().strip()):
            self._offer()
        elif key in (_Key.Key_Return, _Key.Key_Enter):
            self.left.emit()
        elif key == _Key.Key_Escape and (offering or self.field.text()):
            self.show_people(self.people)
        elif key == _Key.Key_Backspace and self.people and not self.field.text() and not event.isAutoRepeat():
            self._drop([self._merged_into(self.people[-1])])
        else:
            return False
        return True

    def _offer(self) -> None:
        chosen = {*map(self._merged_into, self.people)}
        found = [person for person in self.choices.matching(self.field.text()) if person not in chosen]
        self._popup.open_under(self.field, found)
        self.choices.select(found[:1])

    def _take(self) -> None:
        if (person := self.choices.current()) is not None:
            self.show_people((*self.people, person))
            self.edited.emit()

    def _drop(self, people: list[int]) -> None:
        self.show_people(tuple(person for person in self.people if self._merged_into(person) not in people))
        self.edited.emit()

    def _merged_into(self, person: int) -> int:
        if person in self._backend.people:
            return person
        return self._backend.look_up(lambda library: searches.followed(library.open.store, person))

    def _chip(self, people: list[int]) -> QToolButton:
        everyone = self._backend.people
        names = ", ".join(name_of(everyone[one]) if one in everyone else f"Person {one} (no faces)" for one in people)
        room = max(_CHIP_TEXT, self.width() // _COLUMNS - 44)
        text = self.fontMetrics().elidedText(names, Qt.TextElideMode.ElideRight, room)
        text = text if len(people) == 1 else f"{len(people)} more"
        remove = action(self, text.replace("&", "&&"), partial(self._drop, people), icon="cross")
        self.removeAction(remove)
        remove.setToolTip(tooltip(f"Take out {names}"))
        remove.setCheckable(True)  # for the tint
        remove.setChecked(True)
        chip = button(remove)
        remove.setParent(chip)
        chip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        chip.setAccessibleName(f"Take out {names}")
        chip.setStyleSheet("padding: 2px 0; border-color: transparent;")
        return chip
