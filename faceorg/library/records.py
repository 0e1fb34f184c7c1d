"""What a `Library` hands out. A record is a snapshot: it does not follow later changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NewType

from faceorg.arrays import Floats

FaceId = NewType("FaceId", int)
PersonId = NewType("PersonId", int)
PhotoId = NewType("PhotoId", int)

SHOWN = 4
"""How many of a candidate's faces a question shows. Accepting a larger group does not confirm its faces."""


class Certainty(IntEnum):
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
    hidden: bool = False


@dataclass(frozen=True)
class PersonSummary:
    """A person without its list of faces, for views of thousands."""

    id: PersonId
    name: str | None
    count: int
    cover: FaceId
    """The one that the user chose, while it is theirs and its photo is present; else their clearest."""
    hidden: bool = False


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
class Question:
    """Are the candidates the same person as the anchor? Each list of faces has its clearest first."""

    anchor: list[FaceId]
    candidates: list[list[FaceId]]
    """The likeliest first."""
    inside: list[bool]
    """For each candidate, whether it is a doubtful face of the anchor's own person."""
    person: PersonId | None
    """The anchor's; None for a face on its own."""
    saving: float
    """The cost that the answer is expected to save."""
    left: float
    """The same for all the questions that are left, this one included."""


@dataclass(frozen=True)
class Learning:
    """One attempt to learn from corrections. The costs and counts are of the examples held out from it."""

    id: int
    kept: bool
    in_use: bool
    made: float
    examples: int
    held_out: int
    cost_before: float
    cost_after: float
    more_merges: int
    """Pairs that the old policy kept apart and the new one merges."""
    fewer_merges: int


@dataclass(frozen=True, eq=False)
class Lesson:
    """The user's decision on two sets of faces."""

    smaller: Sequence[int]
    larger: Sequence[int]
    merge: bool
    features: Floats | None = None
    """As the library's policy saw them. If None, they are worked out from the library as it was before the step."""
    basis: str | None = None
    """That of the view which gave the features."""


@dataclass(frozen=True)
class Change:
    """What a step touched. Views refresh from this alone."""

    faces: frozenset[FaceId] = frozenset()
    people: frozenset[PersonId] = frozenset()
    boxes: frozenset[FaceId] = frozenset()
    """The faces whose thumbnails are out of date."""
    photos: frozenset[PhotoId] = frozenset()
    """The photos that came, went, or have other files, pixels or dates. Their thumbnails may be out of date."""

    def __or__(self, other: "Change") -> "Change":
        return Change(
            self.faces | other.faces, self.people | other.people, self.boxes | other.boxes, self.photos | other.photos
        )


@dataclass(frozen=True)
class PackChange:
    pack: str
    faces: int  # embedded again
    left_out: int  # these keep their people, but the agent cannot compare them
