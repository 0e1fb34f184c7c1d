"""The commands for the people selected in a list, which is either the gallery or the list beside a person."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.people.dialogs import CoverDialog
from faceorg.gui.widgets.controls import action
from faceorg.gui.widgets.forgetting import confirm_forget_person
from faceorg.gui.widgets.id_list import IdList
from faceorg.gui.widgets.picker import PersonPicker
from faceorg.gui.widgets.words import counted, name_of

_AT_ONCE = 1000  # faces; a merge of more takes long enough to be felt


def merge(backend: Backend, people: list[int], done: Callable[[int], object]) -> None:
    """`done` gets the one who is left. A large merge is a job, whose key is this function."""

    def finish(keeper: int) -> None:
        if keeper in backend.people:
            backend.said.emit(
                f"Merged {counted(len(people), 'person', 'people')} as {name_of(backend.people[keeper])}."
            )
            done(keeper)

    if sum(backend.people[id].count for id in people if id in backend.people) > _AT_ONCE:
        backend.run(merge, lambda library, _: library.merge(people), finish)
    elif keeper := backend.write(lambda library: library.merge(people)):
        finish(keeper)


def hide(backend: Backend, people: list[int], *, hidden: bool = True) -> None:
    said = f"{'Hid' if hidden else 'Brought back'} {counted(len(people), 'person', 'people')}."
    backend.write(lambda library: library.hide(people, hidden), said)


class PeopleCommands(QObject):
    """Adds the commands to a list of people as its actions, which also make its context menu."""

    def __init__(self, view: IdList, backend: Backend, edit_name: Callable[[], object]) -> None:
        super().__init__(view)
        self._view, self._backend = view, backend
        self.rename = action(view, "Name", edit_name, "N", "F2")
        self.merge = action(view, "Merge with…", self._merge_chosen, "M", icon="merge")
        self.hide = action(view, "Hide", self._hide, "H", icon="stranger")
        self.cover = action(view, "Choose a cover…", self._choose_cover, "K")
        self.forget = action(view, "Forget for good…", self._forget, "Shift+Del")
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        view.chosen.connect(self.refresh)

    def refresh(self) -> None:
        chosen = self._chosen()
        for each in (self.rename, self.cover, self.forget):
            each.setEnabled(len(chosen) == 1)
        self.merge.setEnabled(bool(chosen) and len(self._backend.people) > 1)
        self.hide.setEnabled(bool(chosen))
        texts = f"Merge {len(chosen):,} people" if len(chosen) > 1 else "Merge with…"
        for each, text in ((self.merge, texts), (self.hide, "Bring back" if self._all_hidden(chosen) else "Hide")):
            each.setText(text)
            each.setIconText(text)

    def merge_with(self, person: int | None) -> None:
        if person is not None and person in self._backend.people:
            title = f"Merge {name_of(self._backend.people[person])} with…"
            pick = PersonPicker(
                self._view.window(), self._backend, title, lambda other: self._join([other, person]), without=[person]
            )
            pick.open()

    def _chosen(self) -> list[int]:
        return [id for id in self._view.selected() if id in self._backend.people]

    def _all_hidden(self, people: list[int]) -> bool:
        return bool(people) and all(self._backend.people[id].hidden for id in people)

    def _merge_chosen(self) -> None:
        if len(chosen := self._chosen()) > 1:
            self._join(chosen)
        else:
            self.merge_with(chosen[0])

    def _join(self, people: list[int]) -> None:
        merge(self._backend, people, lambda keeper: self._view.select([keeper]))

    def _hide(self) -> None:
        chosen = self._chosen()
        hide(self._backend, chosen, hidden=not self._all_hidden(chosen))

    def _choose_cover(self) -> None:
        CoverDialog(self._view.window(), self._backend, self._chosen()[0]).open()

    def _forget(self) -> None:
        confirm_forget_person(self._view.window(), self._backend, self._chosen()[0])
