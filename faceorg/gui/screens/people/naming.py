"""The naming queue, which shows the groups without a name one at a time, largest first, for the user to name."""

import math
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QFrame, QLineEdit, QListView, QStyle

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.people.commands import hide, merge
from faceorg.gui.widgets.controls import action, button, column, label, row
from faceorg.gui.widgets.departures import Departures
from faceorg.gui.widgets.id_list import IdList
from faceorg.gui.widgets.merging import confirm_merge, merge_doubts
from faceorg.gui.widgets.people_list import PeopleList, called, matching
from faceorg.gui.widgets.picker import SameNameDialog
from faceorg.library.records import Change
from faceorg.library.review.suggestions import suggested_names
from faceorg.text import counted

_SHOWN = 6
_LARGEST = 280  # pixels; a thumbnail looks blurred at more


class QueuePlace(NamedTuple):
    person: int | None


class _Portraits(IdList):
    """Shows a few faces of a group, as large as the room allows."""

    def __init__(self, backend: Backend) -> None:
        super().__init__("Faces of this group", backend.face_pictures)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def cell_size(self) -> QSize:
        room = self.maximumViewportSize()
        side = max(min((room.width() - 4) // across, room.height() // math.ceil(_SHOWN / across)) for across in (2, 3))
        return QSize(side, side).boundedTo(QSize(_LARGEST, _LARGEST)).expandedTo(QSize(40, 40))

    def describe(self, id: int) -> str:
        return f"Face {self.ids.index(id) + 1} of {len(self.ids)}"

    def paint_cell(self, painter: QPainter, cell: QRect, id: int, state: QStyle.StateFlag) -> None:
        self.paint_picture(painter, QRectF(cell).adjusted(6, 6, -6, -6), id, 14)


class _Field(QLineEdit):
    """A name field that, while it is empty, lets the text-editing keys through to skip or hide a group."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and not self.text():
            chord = event.modifiers() & Qt.KeyboardModifier.ControlModifier
            if chord or event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Delete):
                event.ignore()
                return False
        return super().event(event)


class NamingQueue(QFrame):
    left = Signal()
    opened = Signal(int)

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self.person: int | None = None
        self._skipped: list[int] = []
        self._answered: set[int] = set()
        """The people who were named, merged or hidden while shown. If an undo returns one, it is shown again."""
        self._departures = Departures(backend, lambda: self.refresh(Change()))
        self._typed: dict[int, str] = {}
        """The name typed for each person, kept in case it could not be saved."""
        self._unsaved: set[int] = set()
        """The people whose answer could not be saved. Each is shown with the name that was typed."""
        self.faces, self.field, self.known = _Portraits(backend), _Field(), PeopleList(backend)
        self._size, self.progress, self._outcome = label(role="muted"), label(role="muted"), label(role="muted")
        self._hint = label(role="muted", wrap=True)
        self.suggested: list[str] = []
        """The names that files suggest for the group that is shown."""
        self._suggestion = label(wrap=True)
        self._take = action(self.field, "Use the suggested name", self._take_suggestion, "Ctrl+T")
        self._take.setIconText("Use it  (Ctrl+T)")
        self._offer = QFrame()
        self.confirm = action(self.field, "Name", self._confirm, "Return", "Enter")
        self.skip = action(self, "Skip  (→)", self._skip, "Right", "PgDown")
        self.stranger = action(self, "Hide  (Del)", self._hide, "Del", icon="stranger")
        self.stranger.setAutoRepeat(False)  # a key held down to clear the field must not go on to hide people
        self._unskip = action(self, "Back to the last skipped", self._go_back, "Left", "PgUp")
        self._look = action(self, "See all faces", lambda: self.opened.emit(self.person), "Ctrl+Return", icon="person")
        action(self.field, "Next known name", lambda: self.known.highlight(1), "Down")
        action(self.field, "Previous known name", lambda: self.known.highlight(-1), "Up")
        self._lay_out()
        self.field.textChanged.connect(self._complete)
        self.known.chosen.connect(self._explain)
        self.known.doubleClicked.connect(self.confirm.trigger)

    def start(self) -> None:
        self._skipped.clear()
        self._answered.clear()
        self._show(next(iter(self._waiting()), None))

    def refresh(self, change: Change | None = None) -> None:
        waiting = self._waiting()
        if self.person is not None and self.person not in waiting:
            self._answered.add(self.person)
        returned = [id for id in waiting if id in self._answered]
        self._answered.difference_update(returned)
        person = next(iter(returned or ([self.person] if self.person in waiting else waiting)), None)
        self._show(person, again=change is None or person in change.people)

    def place(self) -> QueuePlace:
        return QueuePlace(self.person)

    def return_to(self, place: QueuePlace) -> None:
        if place.person in self._waiting():
            self._show(place.person)

    def _lay_out(self) -> None:
        self.field.setAccessibleName("Name")
        self.field.setPlaceholderText("Type a name")
        self.field.setMinimumHeight(40)
        self.known.setAccessibleName("People with a name")
        self.known.setSelectionMode(QListView.SelectionMode.SingleSelection)
        self.known.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.known.empty_text = ""
        self._hint.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 4)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        back = action(self, "Everyone", self._leave, "Esc", icon="chevron-back")
        top = row(button(back, "quiet"), None, self.progress, margins=(0, 0, 6, 0))
        heading = row(label("Who is this?", "title"), self._size, None, button(self._look, "quiet"), gap=12)
        heading.setContentsMargins(6, 0, 0, 0)
        self._offer.setLayout(column(self._suggestion, row(button(self._take), None), gap=6, margins=(16, 6, 16, 0)))
        self._suggest([])
        entry = column(self.field, self._hint, gap=8, margins=(16, 0, 16, 0))
        others = row(button(self.skip), button(self.stranger), None, button(self.confirm, "primary"), gap=8)
        others.setContentsMargins(16, 0, 16, 0)
        side = QFrame()
        side.setFixedWidth(340)
        side.setLayout(column(entry, others, self._offer, self.known, gap=10, margins=(0, 6, 0, 0)))
        self._asking, self._done = QFrame(), self._ending()
        self._asking.setLayout(row(column(heading, self.faces, gap=4), side, gap=8))
        self._asking.setFocusProxy(self.field)
        self.setLayout(column(top, self._asking, self._done, gap=4, margins=(18, 16, 16, 8)))

    def _ending(self) -> QFrame:
        done = QFrame()
        leave = button(action(done, "See everyone", self.left.emit, "Return", "Enter"), "primary")
        lines = (row(None, part, None) for part in (label("That was the last one", "title"), self._outcome, leave))
        done.setLayout(column(None, *lines, None, gap=14))
        done.setFocusProxy(leave)
        return done

    def _turn_to(self, page: QFrame) -> None:
        if self.focusProxy() is not page:
            focused = self.isAncestorOf(self.window().focusWidget() or self)
            page.show()
            self.setFocusProxy(page)
            if focused and self.isVisible():
                page.setFocus()
            (self._done if page is self._asking else self._asking).hide()

    def _waiting(self) -> list[int]:
        skipped = set(self._skipped)
        unnamed = (id for id, one in self._backend.people.items() if not (one.name or one.hidden))
        return [id for id in unnamed if id not in skipped and id not in self._departures]

    def _show(self, person: int | None, *, again: bool = True) -> None:
        moved, self.person = person != self.person, person
        left, skipped = len(self._waiting()), len(self._skipped)
        self.progress.setText(f"{left:,} left" + (f"  ·  {skipped:,} skipped" if skipped else ""))
        self._outcome.setText(
            "Press ← for those you skipped." if skipped else "Next, Review finds more faces of the people you named."
        )
        self._size.setText(counted(self._backend.people[person].count, "face") if person else "")
        for each in (self.skip, self.stranger, self._look):
            each.setEnabled(person is not None)
        self._unskip.setEnabled(bool(skipped))
        self._turn_to(self._asking if person else self._done)
        if moved:
            self.field.setText(self._typed.get(person or 0, "") if person in self._unsaved else "")
            self.faces.show_ids([], keep_place=False)
            self._backend.cancel(self)
            self._backend.cancel(self._offer)
            self._suggest([])
        if person and (moved or again):
            self._backend.read(self, lambda library: library.browser.sample(person, _SHOWN), self.faces.show_ids)
        if person:
            self._backend.read(self._offer, lambda library: suggested_names(library.open, person), self._suggest)
        self._complete(keep=not moved)

    def _suggest(self, names: list[str]) -> None:
        self.suggested = names
        self._suggestion.setText(f"The photos' tags suggest {' or '.join(names)}.")
        self._take.setEnabled(bool(names))
        self._offer.setVisible(bool(names))

    def _take_suggestion(self) -> None:
        """Put the next suggested name into the field, where Enter gives it."""
        names, typed = self.suggested, self.field.text()
        self.field.setText(names[(names.index(typed) + 1) % len(names) if typed in names else 0])

    def _complete(self, _text: str = "", *, keep: bool = False) -> None:
        """List the known names that match the typed text.

        None is highlighted, or Enter after "Ann" would merge with Anna.
        """
        chosen = self.known.selected() if keep else []
        named = (person for person in self._backend.people.values() if person.name)
        self.known.show_ids(matching(self.field.text(), named), keep_place=False)
        self.known.select(chosen)

    def _explain(self) -> None:
        chosen, typed = self.known.selected(), self.field.text().strip()
        self.confirm.setEnabled(self.person is not None and bool(chosen or typed))
        self.confirm.setIconText("Merge" if chosen else "Name")
        if chosen:
            self._hint.setText("Enter merges these faces with the highlighted person.")
        elif self.known.ids:
            self._hint.setText("Enter gives the name and moves on. For someone listed below, press ↓.")
        else:
            self._hint.setText("Enter gives the name and moves on.")

    def _confirm(self) -> None:
        if (person := self.person) is None:
            return
        name = self._typed[person] = self.field.text().strip()
        self._unsaved.discard(person)
        if chosen := self.known.selected():
            confirm_merge(
                self, merge_doubts(self._backend, [chosen[0], person]), partial(self._merge, person, chosen[0])
            )
        elif bearers := called(self._backend, name):
            same, other = partial(self._merge, person), partial(self._rename, person, name)
            SameNameDialog(self.window(), self._backend, person, bearers, same, other).open()
        else:
            self._rename(person, name)

    def _rename(self, person: int, name: str) -> None:
        failed = partial(self._keep_typed, person)
        self._answered.add(person)
        self._departures.correct(
            [person], lambda library: library.rename(person, name), say=f"Named {name}.", failed=failed
        )
        self._backend.note_name(name, person)

    def _merge(self, person: int, into: int) -> None:
        self._answered.add(person)
        self._typed.pop(person, None)
        merge(self._backend, self._departures, [into, person], partial(self._keep_typed, person))

    def _keep_typed(self, person: int) -> None:
        """After a failed answer, show its group again, but not while the user is typing a name for another."""
        self._unsaved.add(person)
        if self.field.text():
            self._answered.discard(person)

    def _skip(self) -> None:
        if self.person is not None:
            self._skipped.append(self.person)
            self._show(next(iter(self._waiting()), None))

    def _go_back(self) -> None:
        self.return_to(QueuePlace(self._skipped.pop()))
        self.refresh(Change())

    def _hide(self) -> None:
        if self.person is not None:
            self._answered.add(self.person)
            self._typed.pop(self.person, None)
            hide(self._departures, [self.person])

    def _leave(self) -> None:
        if self.field.text():
            self.field.clear()
        else:
            self.left.emit()
