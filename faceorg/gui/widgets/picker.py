"""Choosing a person, and telling apart those who share a name."""

from collections.abc import Callable, Collection

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets.controls import Line, action, button, column, label, row
from faceorg.gui.widgets.merging import merge_doubts
from faceorg.gui.widgets.people_list import FilterField, PeopleList, called, is_queued


class PersonPicker(QDialog):
    """A dialog in which the user types to filter the people, and presses Enter to choose one. Show it with `open()`.

    With `create`, a name that nobody has is taken as that of a new person.
    """

    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        title: str,
        pick: Callable[[int], object],
        *,
        without: Collection[int] = (),
        create: Callable[[str], object] | None = None,
    ) -> None:
        super().__init__(parent)
        self._pick, self._create, self._without = pick, create, set(without)
        self._backend = backend
        self._awaited: str | None = None
        """The name that the user chose while it was still being saved for someone."""
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Choose a person")
        self.resize(400, 500)
        self.people = PeopleList(backend)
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
        backend.changed.connect(self._refresh)
        backend.reloaded.connect(self._refresh)
        backend.write_finished.connect(self._take_awaited)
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

    def _refresh(self) -> None:
        """List the people again without moving the highlight, since the user may be about to press Enter."""
        highlighted = self.people.current()
        self._filter()
        if highlighted is not None and highlighted in self.people.ids:
            self.people.select([highlighted])

    def _take(self) -> None:
        person, name = self.people.current(), self._new_name()
        if person in (None, *self.people.ids[:1]) and is_queued(self._backend, name):
            self._awaited = name  # its person is about to be listed, and must not be made a second time
            return
        self.accept()
        if person is not None:
            self._pick(person)
        elif self._create and name:
            self._create(name)
            self._backend.note_name(name, None)

    def _take_awaited(self) -> None:
        if self.isVisible() and self._awaited == self._new_name():
            self._filter()
            self._take()


def name_person(
    parent: QWidget,
    backend: Backend,
    person: int,
    name: str,
    done: Callable[[int], object] = lambda _: None,
    *,
    stopped: Callable[[], object] = lambda: None,
) -> None:
    """Give a person a typed name. If someone else has that name, ask first whether the two are the same.

    `done` is given whoever ends up with the name. If the user cancels or the write fails, `stopped` is called.
    """

    def rename() -> None:
        say = f"Named {name.strip()}." if name.strip() else "Took the name away."
        backend.correct(lambda library: library.rename(person, name), lambda _: done(person), say=say, failed=stopped)
        backend.note_name(name, person)

    def merge(other: int) -> None:
        say = f"Merged with {name.strip()}."
        backend.correct(lambda library: library.merge([other, person]), done, say=say, failed=stopped)

    def try_again(_: None) -> None:
        name_person(parent, backend, person, name, done, stopped=stopped)

    same_name = called(backend, name)
    if not same_name and is_queued(backend, name):  # a new person is getting it, so wait until they can be shown
        backend.correct(lambda _: None, try_again)
    elif same_name and person not in same_name and person in backend.people:
        dialog = SameNameDialog(parent, backend, person, same_name, merge, rename)
        dialog.rejected.connect(stopped)
        dialog.open()
    else:
        rename()


class SameNameDialog(QDialog):
    """Asks whether `person` is one of the people in `same_name`, or someone else with that name."""

    def __init__(
        self,
        parent: QWidget,
        backend: Backend,
        person: int,
        same_name: list[int],
        merge: Callable[[int], object],
        rename: Callable[[], object],
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("That name is taken")
        self.setMinimumWidth(480)
        self.people, newcomer = _rows(backend, same_name), _rows(backend, [person])
        self.people.setSelectionMode(PeopleList.SelectionMode.SingleSelection)
        self.people.select(same_name[:1])
        newcomer.setAccessibleName("The person being named")
        newcomer.setEnabled(False)
        heading = Line("heading")
        queued = {id: name.strip() for name, id in backend.queued_names()}
        heading.setText(f"Is this the same {queued.get(same_name[0], backend.people[same_name[0]].name)}?")

        self.doubts = label(wrap=True)

        def show_doubts() -> None:
            self.doubts.setText(merge_doubts(backend, [self.people.current() or same_name[0], person]))
            self.doubts.setVisible(bool(self.doubts.text()))

        def same() -> None:
            other = self.people.current() or same_name[0]
            self.accept()
            merge(other)

        def someone_else() -> None:
            self.accept()
            rename()

        buttons = (
            button(action(self, "Cancel", self.reject)),
            button(action(self, "Someone else  (N)", someone_else, "N")),
            button(action(self, "Merge  (Enter)", same, "Return", "Enter", "Y"), "primary"),
        )
        lists = row(column(newcomer, None), self.people, margins=(8, 0, 8, 0))
        top = column(heading, self.doubts, gap=8, margins=(16, 0, 16, 0))
        bottom = row(None, *buttons, gap=8, margins=(16, 0, 16, 0))
        self.setLayout(column(top, lists, bottom, gap=14, margins=(0, 16, 0, 16)))
        self.people.doubleClicked.connect(same)
        self.people.chosen.connect(show_doubts)
        show_doubts()
        self.people.setFocus()


def _rows(backend: Backend, people: list[int]) -> PeopleList:
    made = PeopleList(backend)
    made.show_ids(people)
    made.setFixedHeight(min(len(people), 4) * made.cell_size().height() + 2)
    return made
