"""Stepping through the agent's work on a copy of the library, and applying the outcome.

The copy starts with every face on its own, except in the people that the user has worked on. Those stay whole,
because a refusal or an accepted merge speaks of all their faces.
"""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from faceorg.arrays import Ints
from faceorg.errors import InputError
from faceorg.grouping.episode.stepping import Decision, Stepper
from faceorg.library.agent.agent import View
from faceorg.library.agent.regroup import people_for, place_each
from faceorg.library.agent.snapshot import Snapshot
from faceorg.library.journal.journal import Edit
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import SHOWN, Certainty, FaceId, Lesson
from faceorg.library.store.database import Catalogue
from faceorg.library.store.paths import path_range
from faceorg.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Walkthrough:
    """It holds no connection, so it may pass from thread to thread."""

    view: View
    before: Snapshot
    """Of the whole library."""
    rows: Ints
    """Of the view: the faces in the copy."""
    folder: Path | None
    stepper: Stepper

    def ids(self, rows: Ints) -> list[int]:
        """Of the stepper's rows."""
        ids: list[int] = self.view.ids[self.rows[rows]].tolist()
        return ids


class Applied(NamedTuple):
    moved: int
    decisions: int
    outdated: int
    """Faces left as they were, because their groups have changed in the library since the copy was made."""


def begin(library: OpenLibrary, folder: Path | None = None, recommender: str | None = None) -> Walkthrough | None:
    """None if the library has no faces to group."""
    catalogue = library.store
    if (view := library.agent.view(catalogue)) is None:
        return None
    before = Snapshot.read(catalogue, view.ids)
    rows = np.flatnonzero(before.usable & (folder is None or np.isin(view.ids, _faces_in(catalogue, folder))))
    if not len(rows):
        if folder is None:
            return None
        raise InputError(f"The library has no faces from {folder}. Add the folder first, or choose another.")
    part = before[rows]
    start = replace(part, person=np.where(part.pinned, part.person, -1), fresh=np.ones(len(rows), bool))
    policy = view.policy.using(recommender=recommender) if recommender else view.policy
    return Walkthrough(view, before, rows, folder, Stepper(policy, view.faces[rows], start.constraints()))


def apply(library: OpenLibrary, copy: Walkthrough, progress: Progress = silent) -> Applied:
    """Let the agent finish, and make the library's groups those of the copy, as one undo step."""
    library.store.require_writable()
    copy.stepper.run(progress)
    labels, before, decisions = copy.stepper.labels(), copy.before[copy.rows], copy.stepper.decisions
    with library.journal.edit("steps") as edit:
        outdated = copy.before.outdated_by(Snapshot.read(edit.catalogue, copy.view.ids))[copy.rows]
        valid = ~np.isin(labels, labels[outdated])
        person = people_for(edit.catalogue, before, labels, valid)
        standing = [decision for decision in decisions if valid[decision.held].all()]
        for decision in standing:
            if person[anchor := decision.offer.larger[0]] < 0:  # refusals are kept by person
                person[anchor] = edit.new_person()
        moved = valid & (person != before.person)
        place_each(edit, before.ids[moved], person[moved])
        for decision in standing:
            _uphold(edit, copy, decision, person)
        for decision in decisions:
            smaller, larger, features = (
                copy.ids(decision.offer.smaller),
                copy.ids(decision.offer.larger),
                decision.offer.features,
            )
            edit.lessons.append(Lesson(smaller, larger, decision.merge, features, copy.view.basis))
            edit.faces += map(FaceId, smaller)
            edit.merges += decision.merge and decision.overruled
        edit.faces = list(dict.fromkeys(edit.faces))
    return Applied(int(moved.sum()), len(decisions), int((~valid).sum()))


def _uphold(edit: Edit, copy: Walkthrough, decision: Decision, person: Ints) -> None:
    """See to it that no regroup undoes the decision."""
    smaller, anchor = decision.offer.smaller, decision.offer.larger[:1]
    for rows in (smaller, anchor):
        if (owner := int(person[rows[0]])) >= 0:
            edit.place(copy.ids(rows), owner)
            edit.hold(copy.ids(rows), Certainty.CONFIRMED if decision.merge and len(rows) <= SHOWN else Certainty.KEPT)
    if not decision.merge:
        edit.refuse(copy.ids(smaller), int(person[anchor[0]]))


def _faces_in(catalogue: Catalogue, folder: Path) -> list[int]:
    sql = "SELECT id FROM faces WHERE photo IN (SELECT photo FROM files WHERE path >= ? AND path < ?)"
    spellings = {os.fsencode(folder.absolute()), os.fsencode(folder.resolve())}
    return [face for spelling in spellings for face in catalogue.column(sql, *path_range(spelling))]
