"""Suggestions about one person, and the user's verdicts on them. None contradicts a correction."""

import json
from dataclasses import dataclass

import numpy as np

from faceorg.arrays import Ints
from faceorg.grouping.review.suggestions import LIKELY, LOOKS_LIKE_TWO, best_cut, matches
from faceorg.library.agent.agent import View
from faceorg.library.agent.snapshot import Snapshot
from faceorg.library.browsing.browse import Browser
from faceorg.library.corrections import people as corrections
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Certainty, FaceId, PersonId, Question
from faceorg.library.review.questions import give_answer
from faceorg.library.store.database import Catalogue

MOST_MATCHES = 8


@dataclass(frozen=True)
class Match:
    """A group, or a face on its own, that may be the same person."""

    faces: list[FaceId]
    """The clearest first."""
    person: PersonId | None
    chance: float


@dataclass(frozen=True)
class Split:
    """Two parts of a person, each with its clearest face first."""

    leaving: list[FaceId]
    """The smaller part, unless the user has confirmed a face in it."""
    staying: list[FaceId]


@dataclass(frozen=True)
class Suggestions:
    matches: list[Match]
    split: Split | None


def suggestions(library: OpenLibrary, person: int) -> Suggestions:
    catalogue = library.store
    if view := library.agent.view(catalogue):
        now = library.agent.snapshot(catalogue, view)
        if len(rows := np.flatnonzero((now.person == person) & now.usable)):
            return Suggestions(_matches(catalogue, view, now, rows), _split(catalogue, view, now, rows))
    return Suggestions([], None)


def decide(library: OpenLibrary, person: int, match: Match, *, same: bool) -> None:
    anchor = Browser(library.store).faces_of(person)
    question = Question(anchor, [match.faces], [False], PersonId(person), match.chance, match.chance)
    give_answer(library, question, [] if same else [0], {}, ())


def keep_whole(library: OpenLibrary, split: Split) -> None:
    """Say that both parts are one person. That confirms the clearest face of each, which is what the user saw."""
    with library.journal.edit("confirm") as edit:
        corrections.confirm(edit, [split.leaving[0], split.staying[0]])
        edit.teach(split.leaving, split.staying, merge=True)


def _matches(catalogue: Catalogue, view: View, now: Snapshot, rows: Ints) -> list[Match]:
    person, (refused, by) = now.person[rows[0]], now.refused().T
    hidden = catalogue.column("SELECT id FROM people WHERE hidden")
    apart = np.concatenate([by[now.person[refused] == person], now.person[refused[by == person]], hidden])
    barred = np.isin(now.person, apart[apart >= 0]) | (now.named & now.named[rows[0]])
    barred[refused[by == person]] = True
    faces, chances = matches(view.policy, view.faces, now.person, now.usable, rows)
    found = []
    for index in np.flatnonzero((chances > LIKELY) & ~barred[faces])[:MOST_MATCHES]:
        owner = int(now.person[faces[index]])
        group = faces[[index]] if owner < 0 else np.flatnonzero((now.person == owner) & now.usable)
        found.append(Match(view.best_first(group), None if owner < 0 else PersonId(owner), float(chances[index])))
    return found


def _split(catalogue: Catalogue, view: View, now: Snapshot, rows: Ints) -> Split | None:
    cut = best_cut(view.policy, view.faces, now.person, now.usable, rows)
    if cut is None or cut.chance >= LOOKS_LIKE_TWO:
        return None
    confirmed = now.hold == Certainty.CONFIRMED
    leaving, staying = (cut.larger, cut.smaller) if confirmed[cut.smaller].any() else (cut.smaller, cut.larger)
    split = Split(view.best_first(leaving), view.best_first(staying))
    return None if confirmed[leaving].any() or _was_joined(catalogue, split) else split


def _was_joined(catalogue: Catalogue, split: Split) -> bool:
    """Whether the user has merged faces that are mostly of one part with faces that are mostly of the other."""
    side = dict.fromkeys(split.leaving, -1) | dict.fromkeys(split.staying, 1)

    def leaning(faces: str) -> int:
        return sum(side.get(face, 0) for face in json.loads(faces))

    sql = "SELECT guest, host FROM examples JOIN corrections ON id = correction WHERE merge AND NOT undone"
    return any((one := leaning(smaller)) and one * leaning(larger) < 0 for smaller, larger in catalogue.rows(sql))
