"""What a `Library` hands out. A record is a snapshot: it does not follow later changes."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NewType

FaceId = NewType("FaceId", int)
PersonId = NewType("PersonId", int)
PhotoId = NewType("PhotoId", int)


class Hold(IntEnum):
    """How firmly a face belongs to its person."""

    GUESSED = 0
    """The agent put it there, and may take it out."""
    KEPT = 1
    """The user named or accepted its group. The agent leaves it, but may ask about it."""
    CONFIRMED = 2
    """The user saw this face and accepted it."""


@dataclass(frozen=True)
class Person:
    id: PersonId
    name: str | None
    faces: list[FaceId]


@dataclass(frozen=True)
class PersonSummary:
    """A person without its list of faces, for views of thousands."""

    id: PersonId
    name: str | None
    count: int
    cover: FaceId


@dataclass(frozen=True)
class Face:
    id: FaceId
    photo: PhotoId
    path: Path | None
    """None for a face from an album file."""
    box: tuple[float, float, float, float] | None
    """x, y, width and height in pixels of the upright, full-size photo."""
    taken: float | None
    person: PersonId | None
    confirmed: bool


@dataclass(frozen=True)
class Correction:
    """One undo step."""

    id: int
    kind: str
    cost: int
    faces: list[FaceId]
    """The faces that the user acted on."""
    made: float
    """Seconds since 1970."""
    seconds: float | None
    """The time since the user's previous correction, if there was one since the library was opened."""


@dataclass(frozen=True)
class Change:
    """What a step touched. Views refresh from this alone."""

    faces: frozenset[FaceId] = frozenset()
    people: frozenset[PersonId] = frozenset()

    def __or__(self, other: "Change") -> "Change":
        return Change(self.faces | other.faces, self.people | other.people)
