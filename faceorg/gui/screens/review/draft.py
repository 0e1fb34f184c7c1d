"""An answer that the user is still putting together."""

from dataclasses import dataclass, field
from typing import NamedTuple

from faceorg.gui.widgets.words import counted
from faceorg.library.library import Library
from faceorg.library.records import Question


class Objection(NamedTuple):
    """Why a candidate is unticked, if the user says."""

    instead: int | str | None = None
    """A person's id, or a new one's name."""
    name: str = ""
    not_a_face: bool = False


@dataclass(eq=False)
class Draft:
    question: Question
    unticked: dict[int, Objection] = field(default_factory=dict)
    cursor: int = 0

    def __len__(self) -> int:
        return len(self.question.candidates)

    def asks(self, other: Question) -> bool:
        """Whether it is about the same faces, so that its ticks still apply."""
        mine = self.question
        return (mine.anchor, mine.candidates, mine.inside) == (other.anchor, other.candidates, other.inside)

    def toggle(self) -> None:
        if self.unticked.pop(self.cursor, None) is None:
            self.unticked[self.cursor] = Objection()

    def toggle_all(self) -> None:
        ticked = len(self.unticked) < len(self)
        self.unticked = dict.fromkeys(range(len(self)), Objection()) | self.unticked if ticked else {}

    def toggle_face(self) -> None:
        if not self.unticked.pop(self.cursor, Objection()).not_a_face:
            self.unticked[self.cursor] = Objection(not_a_face=True)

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
