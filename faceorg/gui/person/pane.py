"""One person: the name, the faces, and the corrections that act on faces."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from faceorg.gui.controls import Line, NameField, action, button, column, row
from faceorg.gui.face_grid import FaceGrid
from faceorg.gui.gateway import Gateway
from faceorg.gui.people_list import ALONE, ALONE_TITLE
from faceorg.gui.picker import PersonPicker
from faceorg.gui.words import counted, name_of
from faceorg.library.records import Change, FaceId


class PersonPane(QFrame):
    back = Signal()
    merge_wanted = Signal()

    def __init__(self, gateway: Gateway) -> None:
        super().__init__()
        merge = action(self, "Merge with…", self.merge_wanted.emit, "M", icon="merge")
        self._gateway = gateway
        self.person: int | None = None
        """A person's id, ALONE, or None for nobody."""
        self.name = NameField()
        self.name.setProperty("role", "title")
        self.name.setAccessibleName("Name")
        self.name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.grid = FaceGrid(gateway)
        self._summary = Line("muted")
        self.move_faces = action(self, "Move to…", self._ask_where, "V", icon="move")
        self.split = action(self, "New person", self._split, "S", icon="split")
        self.remove = action(self, "Remove", self._remove, "Del", "Backspace", icon="remove")
        self.grid.addActions([self.move_faces, self.split, self.remove])
        self.grid.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        action(self.grid, "Select none", self.grid.clearSelection, "Esc")

        tools = row(
            self._summary, *map(button, (self.move_faces, self.split, self.remove)), gap=8, margins=(8, 0, 0, 0)
        )
        header = column(row(self.name, button(merge), gap=16), tools, gap=8, margins=(16, 14, 24, 12))
        self.setLayout(column(header, row(self.grid, margins=(18, 0, 0, 0))))
        self.name.editingFinished.connect(self._rename)
        self.grid.chosen.connect(self._describe)

    def show_person(self, person: int | None) -> None:
        if person != self.person:
            self._rename()
            self.person = person
            self.grid.empty_text = ""
            self.grid.show_ids([], keep_place=False)
            self.reload()

    def reload(self) -> None:
        self._describe()
        person = self.person
        if person is None:
            self._gateway.jobs.cancel(self)
        else:
            self._gateway.read(self, lambda browser: browser.faces_of(person or None), self._show_faces)

    def follow(self, change: Change) -> None:
        """Faces that left go at once. Only an arrival needs the order read again."""
        here = {face for face, owner in self._gateway.owners(change.faces).items() if (owner or ALONE) == self.person}
        gone, shown = change.faces - here, set(self.grid.ids)
        if gone & shown:
            self.grid.show_ids([face for face in self.grid.ids if face not in gone])
        if here - shown:
            self.reload()
        self._describe()

    def place(self) -> object:
        return self.grid.selected()

    def return_to(self, place: object) -> None:
        if isinstance(place, list):
            self.grid.select(place)

    def edit_name(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _show_faces(self, faces: list[FaceId]) -> None:
        self.grid.empty_text = "Every face belongs to someone." if self.person == ALONE else ""
        self.grid.show_ids(faces)

    def _describe(self) -> None:
        person, selected = self._gateway.people.get(self.person or ALONE), len(self.grid.selected())
        self.name.setEnabled(person is not None)
        self.name.setPlaceholderText("Add a name" if person else "")
        title = (person.name or "") if person else ALONE_TITLE if self.person == ALONE else ""
        if not self.name.isModified() and self.name.text() != title:
            self.name.setText(title)
            self.name.setCursorPosition(0)
        faces = counted(person.count if person else self._gateway.alone, "face")
        summary = f"{selected:,} of {faces} selected" if selected else f"{faces}  ·  select some to correct them"
        self._summary.setText("" if self.person is None else summary)
        self.move_faces.setEnabled(selected > 0)
        self.split.setEnabled(selected > 0)
        self.remove.setEnabled(selected > 0 and person is not None)

    def _rename(self) -> None:
        person, name, edited = self._gateway.people.get(self.person or ALONE), self.name.text(), self.name.isModified()
        self.name.setModified(False)
        if edited and person and name.strip() != (person.name or ""):
            said = f"Named {name.strip()}." if name.strip() else "Took the name away."
            self._gateway.write(lambda library: library.rename(person.id, name), said)
        self._describe()

    def _remove(self) -> None:
        faces = self.grid.selected()
        self._gateway.write(lambda library: library.remove(faces), f"Removed {counted(len(faces), 'face')}.")

    def _split(self, faces: list[int] | None = None, name: str | None = None) -> None:
        taken = faces or self.grid.selected()
        said = f"Made {name or 'a new person'} from {counted(len(taken), 'face')}."
        self._gateway.write(lambda library: library.split(taken, name), said)

    def _ask_where(self) -> None:
        faces = self.grid.selected()
        these = counted(len(faces), "face")

        def move(person: int) -> None:
            said = f"Moved {these} to {name_of(self._gateway.people[person])}."
            self._gateway.write(lambda library: library.add(faces, person), said)

        def create(name: str) -> None:
            self._split(faces, name)

        PersonPicker(
            self, self._gateway, f"Move {these} to…", move, without=[self.person or ALONE], create=create
        ).open()
