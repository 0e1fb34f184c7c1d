"""The Review screen: a person on the left, and on the right the faces that may be theirs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QAction, QContextMenuEvent, QHideEvent, QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QMenu, QStackedWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.review.anchor import AnchorPane
from faceorg.gui.screens.review.cards import KEYS, Card, Cards
from faceorg.gui.screens.review.flow import Draft, Flow, Rejection
from faceorg.gui.screens.review.photo import PhotoView
from faceorg.gui.shell.screen import Screen
from faceorg.gui.widgets.controls import Line, action, button, column, label, row
from faceorg.gui.widgets.merging import confirm_merge, merge_doubts
from faceorg.gui.widgets.people_list import ALONE, called, is_queued
from faceorg.gui.widgets.photo_actions import PhotoActions
from faceorg.gui.widgets.picker import PersonPicker, name_person
from faceorg.gui.widgets.words import name_of
from faceorg.text import counted

IGNORE_KEYS_MS = 250
"""A new question ignores keys for this long, since a key that comes sooner was meant for the question before."""
_NOTICE_DELAY = 400  # milliseconds; a shorter wait keeps the old question in view, so that nothing flashes
_LITTLE = 6  # the cost of one wrong face; with less left to save, the screen says that the user can stop


class Notice(QFrame):
    """What the screen shows while it has no question."""

    def __init__(self, flow: Flow, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._flow = flow
        self.title, self.gain, self.advice = label(role="title"), label(), label(role="muted")
        self._unskip = action(self, "Bring back skipped  (B)", flow.unskip, "B")
        self._retry = action(self, "Try again  (R)", flow.refresh, "R")
        self._alone = action(self, "See the faces on their own  (O)", lambda: backend.person_wanted.emit(ALONE), "O")
        action(self, "Undo", flow.undo, "U").setAutoRepeat(False)
        self._offers = {does: button(does, "primary") for does in (self._unskip, self._retry, self._alone)}
        parts = self.title, self.gain, self.advice, *self._offers.values()
        layout = column(None, *parts, None, gap=14)
        for part in parts:
            layout.setAlignment(part, Qt.AlignmentFlag.AlignHCenter)
        self.setLayout(layout)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Review, with no question")
        self.say_looking()

    def say_looking(self) -> None:
        self._say("Looking for the best question", "The first one takes a while in a large library.")

    def say_failed(self) -> None:
        self._say("No question could be found", "The message above says why.", self._retry)

    def say_finished(self, skipped: int) -> None:
        if skipped:
            self._say("Nothing else to review", f"You skipped {counted(skipped, 'face')}.", self._unskip)
        elif alone := self._backend.alone:
            advice = f"No question is worth your time now. That leaves {counted(alone, 'face')} in no group."
            self._say("Nothing to review", advice, self._alone)
        else:
            self._say("Nothing to review", "No question is worth your time now. New photos may bring more.")
        self.gain.setText(self._flow.gain())
        self.gain.setVisible(bool(self.gain.text()))

    def _say(self, title: str, advice: str, offer: object = None) -> None:
        self.title.setText(title)
        self.advice.setText(advice)
        self.gain.hide()
        for does, shown in self._offers.items():
            does.setEnabled(does is offer)
            shown.setVisible(does is offer)


class ReviewScreen(Screen):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.flow = Flow(backend, self)
        self.anchor, self.cards, self.photo = AnchorPane(backend), Cards(backend.face_pictures), PhotoView(backend)
        self.notice = Notice(self.flow, backend)
        self.heading, self.left = Line("title"), Line("muted")
        self._member = 0  # the index, in its group, of the face whose photo is shown
        self._stage, self._pages, self._asking = QStackedWidget(), QStackedWidget(), QFrame()
        self._stage.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._stage.setAccessibleName("Candidates")
        self._ignoring_keys, self._notice_timer = QTimer(self, singleShot=True), QTimer(self, singleShot=True)
        self._bind_keys()
        self.photo_actions = PhotoActions(self._stage, backend, self._current_photos, submenu=True)
        self._lay_out()

        self._notice_timer.timeout.connect(self._show_waiting)
        self.cards.clicked.connect(self._click)
        self.anchor.named.connect(self._name)
        self.anchor.name.left.connect(self._stage.setFocus)
        backend.write_finished.connect(self._draw)
        self.flow.waiting.connect(self._wait)
        self.flow.arrived.connect(self._arrive)
        self.flow.failed.connect(self._show_failure)

    @property
    def ready(self) -> bool:
        """True if a question is shown, and the user has had time to see it."""
        return self.flow.current and self.flow.draft is not None and not self._ignoring_keys.isActive()

    def showEvent(self, event: QShowEvent) -> None:
        self.flow.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.flow.watch(False)

    def event(self, event: QEvent) -> bool:
        """Take the undo key from the window, whose undo knows nothing of skips."""
        if isinstance(event, QKeyEvent) and event.matches(QKeySequence.StandardKey.Undo):
            if event.type() == QEvent.Type.KeyPress:
                self.flow.undo()
            event.accept()
            return True
        return super().event(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Offer the commands on the photos of the candidate that was clicked, or else of the current one."""
        if not (self.ready and (draft := self.flow.draft)):
            return
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            clicked = self.childAt(event.pos())
            if isinstance(clicked, Card):
                draft.cursor, self._member = self.cards.cards.index(clicked), 0
                self._draw()
            elif not self.photo.underMouse():
                return
        self.photo_actions.refresh()
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addActions(self.photo_actions.added)
        menu.popup(event.globalPos())

    def _current_photos(self) -> list[int]:
        """Return the photos of those faces of the current candidate that are in view."""
        if not (self.ready and (draft := self.flow.draft)):
            return []
        group, whole = draft.question.candidates[draft.cursor], self._stage.currentWidget() is self.photo
        in_view = [group[self._member % len(group)]] if whole else self.cards.cards[draft.cursor].faces
        faces = self.backend.look_up(lambda library: library.open.store.faces.records(in_view))
        return list(dict.fromkeys(face.photo for face in faces))

    def _key(self, text: str, do: Callable[[Draft], object], *keys: str, repeats: bool = False) -> QAction:
        made = action(self._stage, text, partial(self._act, do), *keys)
        made.setAutoRepeat(repeats)
        return made

    def _act(self, do: Callable[[Draft], object]) -> None:
        if self.anchor.name.hasFocus():
            self._stage.setFocus()  # this saves the name, which a click on a button would not do
        if self.ready and self.flow.draft:
            do(self.flow.draft)
            self._draw()

    def _bind_keys(self) -> None:
        for index, key in enumerate(KEYS):
            self._key(f"Tick {index + 1}", partial(self._tick, index), key)
        for key, across, down in (("Left", -1, 0), ("Right", 1, 0), ("Up", 0, -1), ("Down", 0, 1)):
            self._key(key, partial(self._move, across, down), key, repeats=True)
        self._key("Close the photo", lambda _: self._stage.setCurrentWidget(self.cards), "Esc")
        self._accept = self._key("Accept", self._answer, "Return", "Enter")
        self._unskip = action(self._stage, "Bring back skipped", self.flow.unskip, "B")
        self._unskip.setIconText("Unskip")
        undo = action(self._stage, "Undo", self.flow.undo, "U")
        undo.setAutoRepeat(False)
        self._on_one = [
            self._key("Tick", Draft.toggle, "X"),
            self._key("All", Draft.toggle_all, "A"),
            self._key("Photo", self._flip, "Space"),
            self._key("Someone else…", self._ask_who, "I"),
            self._key("Not a face", Draft.toggle_face, "F"),
        ]
        name = self._key("Name", lambda _: self.anchor.edit_name(), "N", "F2")
        self._on_all = [name, self._key("Skip", self.flow.skip, "S"), undo]

    def _lay_out(self) -> None:
        self._stage.addWidget(self.cards)
        self._stage.addWidget(self.photo)
        arrows = row(label("← →", "key"), label("Move"), gap=6, margins=(0, 0, 6, 0))
        self._unskip_hint = QFrame()
        self._unskip_hint.setLayout(_hint(self._unskip))
        accept = row(label("Enter", "key"), button(self._accept, "primary"), gap=8)
        hints = column(
            row(arrows, *map(_hint, self._on_one), None, gap=8),
            row(*map(_hint, self._on_all), self._unskip_hint, None, accept, gap=8),
            margins=(4, 0, 0, 0),
        )
        header = column(self.heading, self.left, gap=2, margins=(4, 0, 0, 0))
        board = column(header, self._stage, hints, gap=8, margins=(16, 16, 16, 10))
        board.setStretch(1, 1)
        self._asking.setLayout(row(self.anchor, board))
        self._pages.addWidget(self.notice)
        self._pages.addWidget(self._asking)
        self.setLayout(row(self._pages))
        self.setFocusProxy(self.notice)

    def _turn_to(self, page: QFrame) -> None:
        focus = self.window().focusWidget()
        takes_focus = page is not self._pages.currentWidget() and focus is not None and self.isAncestorOf(focus)
        self._pages.setCurrentWidget(page)
        self.setFocusProxy(self._stage if page is self._asking else page)
        if takes_focus:
            self.setFocus()

    def _wait(self) -> None:
        if not self.isVisible():
            self._show_waiting()
        elif not self._notice_timer.isActive():
            self._notice_timer.start(_NOTICE_DELAY)

    def _show_waiting(self) -> None:
        self.notice.say_looking()
        self._turn_to(self.notice)

    def _show_failure(self) -> None:
        self._notice_timer.stop()
        self.notice.say_failed()
        self._turn_to(self.notice)

    def _arrive(self) -> None:
        self._notice_timer.stop()
        skipped = self.backend.skipped()
        if self.flow.draft is None:
            self.notice.say_finished(skipped)
            self._turn_to(self.notice)
            return
        self._unskip.setEnabled(skipped > 0)
        self._unskip_hint.setVisible(skipped > 0)
        self._member = 0
        self._stage.setCurrentWidget(self.cards)
        self._draw()
        self._turn_to(self._asking)
        self._ignoring_keys.start(IGNORE_KEYS_MS)

    def _draw(self) -> None:
        if not self.flow.current or (draft := self.flow.draft) is None:
            return
        self.anchor.show_draft(draft)
        self.cards.show_draft(draft)
        who, ticked = (
            draft.question.name or self.anchor.known_as() or "the same person",
            len(draft) - len(draft.unticked),
        )
        self.heading.setText(f"Is this {who}?" if len(draft) == 1 else f"Are these {who}?")
        left = draft.question.left
        worth = f"The questions left should save a cost of about {left:,.0f}."
        outlook = "Little is left: you can stop here." if left < _LITTLE else worth
        if draft.question.name:
            outlook = "A file gives this name, but may mean someone else."
        if source := self.backend.people.get(draft.question.source or 0):
            outlook = f"They look like the faces that left {name_of(source)}."
        how = "Untick it if not" if len(draft) == 1 else "Untick the wrong ones"
        self.left.setText(f"{how}, then accept.  {outlook}")
        self._accept.setIconText(f"Accept {ticked} of {len(draft)}" if ticked else "Accept none")
        if self._stage.currentWidget() is self.photo:
            self._draw_photo(draft)

    def _draw_photo(self, draft: Draft) -> None:
        faces = draft.question.candidates[draft.cursor]
        member = self._member % len(faces)
        state = "unticked" if draft.cursor in draft.unticked else "ticked"
        more = f"  ·  face {member + 1:,} of {len(faces):,}, ↑ ↓ for the others" if len(faces) > 1 else ""
        self.photo.show_face(faces[member], f"Candidate {draft.cursor + 1} of {len(draft)}, {state}{more}")

    def _answer(self, draft: Draft) -> None:
        """Save an answer, but ask first if it makes a doubtful merge."""
        question, doubts = draft.question, []
        for index, faces in enumerate(question.candidates):
            owner = self.backend.people.get(self.backend.owners(faces[:1]).get(faces[0]) or 0)
            to = draft.unticked[index].instead if index in draft.unticked else question.person
            if owner and isinstance(to, int) and not (question.source or question.inside[index] or owner.name):
                doubts += (
                    [f"Candidate {index + 1}: {why}"] if (why := merge_doubts(self.backend, [to, owner.id])) else []
                )
        confirm_merge(self, "\n".join(doubts), partial(self.flow.accept, draft))

    def _click(self, index: int) -> None:
        self._stage.setFocus()
        self._act(partial(self._tick, index))

    def _tick(self, index: int, draft: Draft) -> None:
        if index < len(draft):
            draft.cursor = index
            draft.toggle()

    def _move(self, across: int, down: int, draft: Draft) -> None:
        if down and self._stage.currentWidget() is self.photo:
            self._member += down
        elif (target := draft.cursor + across + down * self.cards.columns) >= 0:
            draft.cursor, self._member = min(target, len(draft) - 1), 0

    def _flip(self, _draft: Draft) -> None:
        self._member = 0
        self._stage.setCurrentWidget(self.cards if self._stage.currentWidget() is self.photo else self.photo)

    def _name(self, draft: Draft, name: str) -> None:
        if called(self.backend, name) or is_queued(self.backend, name):
            # A face on its own must be a person before it can merge.
            self.flow.as_person(draft, lambda person: name_person(self, self.backend, person, name))
        else:
            self.flow.name(draft, name)

    def _ask_who(self, draft: Draft) -> None:
        index, question = draft.cursor, draft.question

        def give(to: int | str) -> None:
            person = None if isinstance(to, str) else self.backend.people.get(to)
            draft.unticked[index] = Rejection(to, name_of(person) if person else str(to))
            self._draw()

        owners = self.backend.owners(question.candidates[index][:1]).values()
        without = [person for person in (question.person, *owners) if person is not None]
        PersonPicker(self, self.backend, "Who is this instead?", give, without=without, create=give).open()


def _hint(does: QAction) -> QBoxLayout:
    return row(label(does.shortcut().toString(), "key"), button(does, "hint"))
