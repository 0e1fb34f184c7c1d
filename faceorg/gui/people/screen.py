"""The People screen: everyone on the left, the chosen person on the right."""

from collections import Counter

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from faceorg.gui.controls import action, column, label, row
from faceorg.gui.gateway import Gateway
from faceorg.gui.people_list import ALONE, FilterField, PeopleList
from faceorg.gui.person.pane import PersonPane
from faceorg.gui.picker import PersonPicker
from faceorg.gui.screen import Screen
from faceorg.gui.words import counted, name_of
from faceorg.library.records import Change


class PeopleScreen(Screen):
    title = "People"
    icon = "people"

    def __init__(self, gateway: Gateway) -> None:
        super().__init__(gateway)
        self._listing = False
        self.people = PeopleList(gateway)
        self.filter = FilterField("Find a person", self.people)
        self._tally = label(role="muted")
        self.merge = action(self, "Merge with…", self._merge, "M", icon="merge")
        self.pane = PersonPane(gateway, self.merge)
        self.rename = action(self, "Name", self.pane.edit_name, "N", "F2")
        action(self, "Find a person", self.filter.setFocus, "Ctrl+F", "/")
        self.people.addActions([self.rename, self.merge])
        self.people.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self._lay_out()

        self.people.chosen.connect(self._show_chosen)
        self.filter.textChanged.connect(self._search)
        self.filter.returnPressed.connect(self.people.setFocus)
        self.pane.name.left.connect(self._return_to_list)
        gateway.changed.connect(self._follow)
        gateway.reloaded.connect(self._reload)
        self._reload()

    def show_person(self, person: int) -> None:
        if person not in self.people.ids:
            self.filter.clear()
        self.people.select([person])

    def _lay_out(self) -> None:
        side = QFrame()
        side.setObjectName("side")
        side.setFixedWidth(280)
        top = column(row(label("People", "heading"), None, self._tally), self.filter, gap=12, margins=(16, 22, 16, 10))
        side.setLayout(column(top, self.people))
        self.setLayout(row(side, self.pane))
        self.setFocusProxy(self.people)
        self.setTabOrder(self.filter, self.people)
        self.setTabOrder(self.people, self.pane.grid)

    def _list(self, prefer: int | None = None) -> None:
        """The pane hears only of the final selection, not of those on the way."""
        everyone, text = self.gateway.people.values(), self.filter.text().strip()
        self._listing = True
        self.people.show_ids(self.people.matching(text) if text else [ALONE, *self.gateway.people])
        if prefer in self.people.ids:
            self.people.select([prefer or ALONE])
        elif not self.people.selected():
            self.people.select([id for id in self.people.ids if id != ALONE][:1] or [ALONE])
        self._listing = False
        self._tally.setText(f"{sum(person.name is not None for person in everyone):,} of {len(everyone):,} named")
        self._show_chosen()

    def _search(self, text: str) -> None:
        self._list(next(iter(self.people.matching(text)), None) if text.strip() else self.pane.person)

    def _reload(self) -> None:
        first_people = self.people.ids == [ALONE]
        self._list(next(iter(self.gateway.people), None) if first_people else None)
        self.pane.reload()

    def _follow(self, change: Change) -> None:
        heir = None
        if self.pane.person and self.pane.person not in self.gateway.people:  # go where its faces went
            owners = Counter(owner for owner in self.gateway.owners(self.pane.grid.ids).values() if owner)
            heir = owners.most_common(1)[0][0] if owners else None
        self._list(heir)
        self.pane.follow(change)

    def _return_to_list(self) -> None:
        self.people.setFocus()
        self.people.scrollTo(self.people.currentIndex())

    def _chosen(self) -> list[int]:
        return [id for id in self.people.selected() if id in self.gateway.people]

    def _show_chosen(self) -> None:
        if self._listing:
            return
        chosen = self._chosen()
        self.pane.show_person(self.people.current())
        self.rename.setEnabled(bool(self.pane.person))
        self.merge.setEnabled(bool(chosen) and len(self.gateway.people) > 1)
        self.merge.setText(f"Merge {len(chosen):,} people" if len(chosen) > 1 else "Merge with…")
        self.merge.setIconText(self.merge.text())

    def _merge(self) -> None:
        chosen = self._chosen()
        if len(chosen) > 1:
            self._join(chosen)
            return
        title = f"Merge {name_of(self.gateway.people[chosen[0]])} with…"
        PersonPicker(self, self.gateway, title, lambda other: self._join([other, *chosen]), without=chosen).open()

    def _join(self, people: list[int]) -> None:
        said = f"Merged {counted(len(people), 'person', 'people')}."
        if (keeper := self.gateway.write(lambda library: library.merge(people), said)) is not None:
            self.show_person(keeper)
