"""Everyone at a glance: named people first, then the others by size. Its other tabs hold what was put away."""

from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QFrame, QTabBar

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.people.commands import Commands, hide
from faceorg.gui.screens.people.covers import CoverGrid
from faceorg.gui.screens.people.dialogs import StrangersDialog
from faceorg.gui.screens.people.dismissed import DismissedGrid
from faceorg.gui.widgets.controls import action, button, column, label, row
from faceorg.gui.widgets.name_field import NameField
from faceorg.gui.widgets.people_list import ALONE, ALONE_TITLE, FilterField, matching
from faceorg.gui.widgets.picker import name_person

EVERYONE, HIDDEN, NOT_FACES = range(3)

_EMPTY = {
    EVERYONE: "Nobody is here yet. Press O to see the faces on their own, and make a person of some.",
    HIDDEN: "Nobody is hidden. Select strangers under Everyone, and press H.",
}


class GalleryPlace(NamedTuple):
    tab: int
    search: str
    selected: list[int]
    scrolled: int


class _Editor(NameField):
    """It lies over a cover's name, so it must go with the focus even if nothing was typed."""

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if event.reason() != Qt.FocusReason.PopupFocusReason:
            self.editingFinished.emit()


class Gallery(QFrame):
    opened = Signal(int)
    naming_wanted = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._editing: int | None = None
        self.grid, self.dismissed = CoverGrid(backend), DismissedGrid(backend)
        self.filter = FilterField("Find a person", self.grid)
        self.tabs = QTabBar()
        self._tally = label(role="muted")
        self._open = action(self.grid, "Open", self._open_current, "Return", "Enter")
        self.commands = Commands(self.grid, backend, self._edit_name)
        self.name_all = action(self, "Name people", self.naming_wanted.emit, "Q")
        self.strangers = action(self, "Hide strangers…", self._ask_for_size, "Shift+H")
        self.alone = action(self, ALONE_TITLE, partial(self.opened.emit, ALONE), "O", icon="alone")
        action(self, "Find a person", self._find, "Ctrl+F", "/")
        action(self, "Next tab", lambda: self.tabs.setCurrentIndex((self.tabs.currentIndex() + 1) % 3), "T")
        self.grid.addAction(action(self.filter, "Clear the search", self._stop_finding, "Esc"))
        self._lay_out()
        self.editor = _Editor(backend, self)
        self.editor.hide()

        self.grid.doubleClicked.connect(self._open.trigger)
        self.grid.verticalScrollBar().valueChanged.connect(self._rename)
        self.tabs.currentChanged.connect(self._change_tab)
        self.filter.textChanged.connect(self._search)
        self.filter.returnPressed.connect(self._open.trigger)
        self.editor.editingFinished.connect(self._rename)

    def refresh(self) -> None:
        tab, everyone = self.tabs.currentIndex(), self._backend.people.values()
        shown = [person for person in everyone if not person.hidden]
        named, hidden = sum(person.name is not None for person in shown), len(everyone) - len(shown)
        self._tally.setText(f"{named:,} of {len(shown):,} named")
        self.tabs.setTabText(HIDDEN, f"Hidden ({hidden:,})" if hidden else "Hidden")
        self.alone.setIconText(f"{ALONE_TITLE} ({self._backend.alone:,})")
        self.name_all.setEnabled(named < len(shown))
        self.strangers.setEnabled(named < len(shown))
        if tab == NOT_FACES:
            self.dismissed.reload()
        else:
            self._list(matching(self.filter.text(), shown if tab == EVERYONE else (p for p in everyone if p.hidden)))

    def point_at(self, person: int | None) -> None:
        if person is not None and person in self.grid.ids:
            self.grid.select([person])

    def place(self) -> GalleryPlace:
        scrolled = self.grid.verticalScrollBar().value()
        return GalleryPlace(self.tabs.currentIndex(), self.filter.text(), self.grid.selected(), scrolled)

    def return_to(self, place: GalleryPlace) -> None:
        self.tabs.setCurrentIndex(place.tab)
        self.filter.setText(place.search)
        self.grid.select(place.selected)
        self.grid.verticalScrollBar().setValue(place.scrolled)

    def _lay_out(self) -> None:
        for title in ("Everyone", "Hidden", "Not faces"):
            self.tabs.addTab(title)
        self.tabs.setAccessibleName("What to show")
        self.tabs.setDrawBase(False)
        self.tabs.setUsesScrollButtons(False)
        self.filter.setFixedWidth(240)
        self._for_people = [button(does) for does in (self.commands.merge, self.commands.hide, self.strangers)]
        self._for_faces = button(self.dismissed.restore)
        top = row(label("People", "title"), self._tally, None, self.filter, button(self.name_all, "primary"), gap=12)
        tools = row(self.tabs, button(self.alone, "quiet"), None, *self._for_people, self._for_faces, gap=8)
        grids = column(self.grid, self.dismissed, margins=(18, 0, 0, 0))
        self.setLayout(column(column(top, tools, gap=10, margins=(24, 16, 24, 10)), grids))
        self._show_tab()

    def _show_tab(self) -> None:
        people = self.tabs.currentIndex() != NOT_FACES
        for widget in (self.grid, *self._for_people):
            widget.setVisible(people)
        for widget in (self.dismissed, self._for_faces):
            widget.setVisible(not people)
        self.filter.setEnabled(people)
        self.setFocusProxy(self.grid if people else self.dismissed)

    def _change_tab(self) -> None:
        on_tabs = self.tabs.hasFocus()
        self._show_tab()
        self.grid.show_ids([], keep_place=False)
        self.refresh()
        if not on_tabs:
            self.setFocus()

    def _list(self, people: list[int]) -> None:
        searching = bool(self.filter.text().strip())
        self.grid.empty_text = "Nobody here has that name." if searching else _EMPTY[self.tabs.currentIndex()]
        if people != self.grid.ids:
            self.grid.show_ids(people)
        if not self.grid.selectionModel().hasSelection():
            self.grid.select(people[:1])
        self.grid.viewport().update()
        self.commands.refresh()

    def _search(self, text: str) -> None:
        self.refresh()
        self.grid.select(self.grid.ids[:1] if text.strip() else self.grid.selected())

    def _find(self) -> None:
        self.filter.setFocus()
        self.filter.selectAll()

    def _stop_finding(self) -> None:
        self.filter.clear()
        self.grid.setFocus()

    def _open_current(self) -> None:
        if (person := self.grid.current()) is not None:
            self.opened.emit(person)

    def _ask_for_size(self) -> None:
        StrangersDialog(self.window(), self._backend, partial(hide, self._backend)).open()

    def _edit_name(self) -> None:
        [person] = self.grid.selected()
        self.grid.select([person])
        box = self.grid.name_box(self.grid.visualRect(self.grid.currentIndex()))
        corner = self.grid.viewport().mapTo(self, box.topLeft())
        self.editor.setGeometry(corner.x(), corner.y() - 2, box.width(), 2 * box.height() + 4)
        self.editor.setText(self._backend.people[person].name or "")
        self.editor.selectAll()
        self.editor.show()
        self.editor.setFocus()
        self._editing = person

    def _rename(self) -> None:
        person, self._editing = self._editing, None
        if person is None:
            return
        if self.editor.hasFocus():
            self.grid.setFocus()
        self.editor.hide()
        if person in self._backend.people and self.editor.isModified():
            name_person(self.window(), self._backend, person, self.editor.text(), self.point_at)
