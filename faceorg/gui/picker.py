"""Choosing a person: type to filter, Enter to take the highlighted one."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from faceorg.gui.controls import Line, action, button, column, label, row
from faceorg.gui.gateway import Gateway
from faceorg.gui.people_list import FilterField, PeopleList


class PersonPicker(QDialog):
    """Call `open()`. With `create`, a name that nobody has is taken as that of a new person."""

    def __init__(
        self,
        parent: QWidget,
        gateway: Gateway,
        title: str,
        pick: Callable[[int], object],
        *,
        without: Collection[int] = (),
        create: Callable[[str], object] | None = None,
    ) -> None:
        super().__init__(parent)
        self._pick, self._create, self._without = pick, create, set(without)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Choose a person")
        self.resize(400, 500)
        self.people = PeopleList(gateway)
        self.people.setSelectionMode(PeopleList.SelectionMode.SingleSelection)
        self.people.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.field = FilterField("Type a name", self.people)
        self._choose = action(self, "Choose", self._take)
        heading = Line("heading")
        heading.setText(title)
        hint, cancel = label("↑ ↓ and Enter", "muted"), action(self, "Cancel", self.reject)
        top = column(heading, self.field, gap=10, margins=(16, 16, 16, 0))
        bottom = row(hint, None, button(cancel), button(self._choose, "primary"), gap=8, margins=(16, 0, 16, 16))
        self.setLayout(column(top, self.people, bottom, gap=10))
        self.field.textChanged.connect(self._filter)
        self.field.returnPressed.connect(self._choose.trigger)
        self.people.doubleClicked.connect(self._take)
        gateway.reloaded.connect(self._filter)
        self._filter()

    def _new_name(self) -> str:
        return self.field.text().strip() if self._create else ""

    def _filter(self) -> None:
        found = [id for id in self.people.matching(self.field.text()) if id not in self._without]
        name = self._new_name()
        self.people.empty_text = f"Press Enter to make a new person named “{name}”." if name else "Nobody to choose."
        self.people.show_ids(found, keep_place=False)
        self.people.select(found[:1])
        self._choose.setEnabled(bool(found or name))

    def _take(self) -> None:
        person, name = self.people.current(), self._new_name()
        self.accept()
        if person is not None:
            self._pick(person)
        elif self._create and name:
            self._create(name)
