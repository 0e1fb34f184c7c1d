"""Which question is up. All that is slow runs as a job.

- While one is being answered or found there is none, so nothing can act on a question that is out of date.
- Answers, skips and undos take turns, in the order of their keys.
- A change made elsewhere brings a new question, but only once someone is looking.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QObject, Signal

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets.words import counted, deed
from faceorg.library.library import Library
from faceorg.library.records import Correction, Question

T = TypeVar("T")


class Rejection(NamedTuple):
    """The reason, if the user gives one, why a candidate is unticked."""

    instead: int | str | None = None
    """Who the candidate is instead: a person's id, or a new person's name."""
    name: str = ""
    not_a_face: bool = False


@dataclass(eq=False)
class Draft:
    question: Question
    unticked: dict[int, Rejection] = field(default_factory=dict)
    cursor: int = 0

    def __len__(self) -> int:
        return len(self.question.candidates)

    def asks(self, other: Question) -> bool:
        """Return whether another question is about the same faces, so that these ticks apply to it."""
        mine = self.question
        return (mine.anchor, mine.candidates, mine.inside) == (other.anchor, other.candidates, other.inside)

    def toggle(self) -> None:
        if self.unticked.pop(self.cursor, None) is None:
            self.unticked[self.cursor] = Rejection()

    def toggle_all(self) -> None:
        ticked = len(self.unticked) < len(self)
        self.unticked = dict.fromkeys(range(len(self)), Rejection()) | self.unticked if ticked else {}

    def toggle_face(self) -> None:
        if not self.unticked.pop(self.cursor, Rejection()).not_a_face:
            self.unticked[self.cursor] = Rejection(not_a_face=True)

    def give(self, library: Library) -> None:
        instead = {index: why.instead for index, why in self.unticked.items() if why.instead is not None}
        not_faces = [index for index, why in self.unticked.items() if why.not_a_face]
        library.answer(self.question, self.unticked, instead=instead, not_faces=not_faces)

    def caption(self, index: int) -> str:
        why, size = self.unticked.get(index), len(self.question.candidates[index])
        if why and why.not_a_face:
            return "Not a face" if size == 1 else "Not faces"
        if why and why.name:
            return f"Is {why.name}"
        if self.question.inside[index]:
            return "Take out" if why else "In, but doubtful"
        return counted(size, "face") if size > 1 else ""

    def outcome(self) -> str:
        sizes = [len(faces) for faces in self.question.candidates]
        refused = sum(sizes[index] for index in self.unticked)
        if refused == sum(sizes):
            return f"Turned down {counted(refused, 'face')}."
        return f"Accepted {counted(sum(sizes) - refused, 'face')}" + (f", turned down {refused:,}." if refused else ".")


class Flow(QObject):
    waiting = Signal()
    arrived = Signal()
    """`draft` is the question to show, or None if nothing is left."""
    failed = Signal()

    def __init__(self, backend: Backend, parent: QObject) -> None:
        super().__init__(parent)
        self._backend = backend
        self.draft: Draft | None = None
        self.current = False
        """Whether `draft` is true of the library as it is now."""
        self._watched = self._naming = False
        self._revision = 0
        self._grouping: object = None
        self._answered: dict[float, Draft] = {}  # by the time of the correction: its id may be used again
        self._skipped: list[Draft] = []  # since the last correction
        self._returning: Draft | None = None
        backend.changed.connect(self._follow)
        backend.reloaded.connect(self._reload)

    def watch(self, watched: bool) -> None:
        self._watched = watched
        if not self.current:
            self.refresh()

    def refresh(self) -> None:
        self._outdate()
        if not self._watched or self._backend.running(self):
            return
        undone = self._backend.next_redo()
        returning, self._returning = self._returning or (self._answered.get(undone.made) if undone else None), None
        if returning:
            self._present(returning)
        else:
            self._ask()

    def accept(self, draft: Draft) -> None:
        given = replace(draft, unticked=dict(draft.unticked))

        def answer(library: Library) -> Correction | None:
            given.give(library)
            return Backend.latest(library)

        def note(correction: Correction | None) -> str:
            if correction:
                self._answered[correction.made] = given
            return given.outcome()

        self._run(answer, note)

    def skip(self, draft: Draft) -> None:
        self._skipped.append(draft)
        self._answered = {made: other for made, other in self._answered.items() if other is not draft}
        self._run(lambda library: library.skip(draft.question), lambda _: "Skipped.")

    def unskip(self) -> None:
        self._skipped.clear()
        self._run(Library.unskip, lambda count: f"Brought back {counted(count, 'skipped face')}.")

    def undo(self) -> None:
        """A skip is no correction, but the user who just skipped means that."""
        if self._skipped:
            self._returning = self._skipped.pop()
            self._run(partial(Library.unskip, question=self._returning.question), lambda _: "Undid the skip.")
        else:
            self._run(Library.undo, lambda undone: f"Undid the {deed(undone)}." if undone else "Nothing to undo.")

    def name(self, draft: Draft, name: str) -> None:
        """The question stays up, with its ticks."""
        question, said = draft.question, f"Named {name}." if name else "Took the name away."
        self._naming = self.current
        try:
            if (person := question.person) is not None:
                self._backend.write(lambda library: library.rename(person, name), said)
            elif made := self._backend.write(
                lambda library: library.split(question.anchor, name or None), name and said
            ):
                draft.question = replace(question, person=made)
        finally:
            self._naming = False

    def _run(self, work: Callable[[Library], T], say: Callable[[T], str]) -> None:
        def done(result: T) -> None:
            self._backend.said.emit(say(result))
            self.refresh()

        self._outdate()
        self._backend.run(self, lambda library, _: work(library), done, stopped=self.refresh)

    def _ask(self) -> None:
        """One search at a time: a second would survey the library all over again."""
        revision = self._revision

        def deliver(question: Question | None) -> None:
            if revision == self._revision:
                self._adopt(question)
            elif not self.current:
                self.refresh()

        if not self._backend.jobs.running(self):
            self._backend.jobs.start(
                self, lambda library, report: library.next_question(progress=report), deliver, stopped=self._fail
            )

    def _outdate(self) -> None:
        self.current = False
        self._revision += 1
        self.waiting.emit()

    def _fail(self) -> None:
        self.draft, self.current = None, False
        self.failed.emit()

    def _adopt(self, question: Question | None) -> None:
        if question and self.draft and self.draft.asks(question):
            self._present(replace(self.draft, question=question))
        else:
            self._present(Draft(question) if question else None)

    def _present(self, draft: Draft | None) -> None:
        self.draft, self.current = draft, True
        self._grouping = self._grouping_now()
        self.arrived.emit()

    def _grouping_now(self) -> object:
        if self.draft is None:
            return None
        question, people = self.draft.question, self._backend.people
        owners = self._backend.owners(face for faces in (question.anchor, *question.candidates) for face in faces)
        return owners, {owner: people[owner].count for owner in owners.values() if owner in people}

    def _follow(self) -> None:
        self._skipped, self._returning = [], None
        if not self._naming:
            self.refresh()

    def _reload(self) -> None:
        """A question that still holds is not swapped under the user's hands."""
        self._answered, self._returning = {}, None
        if not (self.current and self.draft and self._grouping == self._grouping_now()):
            self.refresh()
