"""Step through the agent's work on a copy of the library, and apply the outcome.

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
from faceorg.library.journal.edit import Edit, Example
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import SHOWN, Certainty, FaceId
from faceorg.library.store.store import Store
from faceorg.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Walkthrough:
    """The copy. It holds no connection, so it may pass from thread to thread."""

    view: View
    before: Snapshot
    """The whole library, when the copy was made."""
    rows: Ints
    """The rows of the view that are in the copy."""
    folder: Path | None
    stepper: Stepper

    def ids(self, rows: Ints) -> list[int]:
        """Return the face ids of the stepper's rows."""
        ids: list[int] = self.view.ids[self.rows[rows]].tolist()
        return ids


class Applied(NamedTuple):
    moved: int
    decisions: int
    outdated: int
    """Faces left as they were, because their groups have changed in the library since the copy was made."""


def begin(library: OpenLibrary, folder: Path | None = None, recommender: str | None = None) -> Walkthrough | None:
    """Make the copy, or return None if the library has no faces to group."""
    store = library.store
    if (view := library.agent.view(store)) is None:
        return None
    before = Snapshot.read(store, view.ids)
    rows = np.flatnonzero(before.counts & (folder is None or np.isin(view.ids, _faces_in(store, folder))))
    if not len(rows):
        if folder is None:
            return None
        raise InputError(f"The library has no faces from {folder}. Add the folder first, or choose another.")
    part = before[rows]
    start = replace(part, person=np.where(part.user_edited, part.person, -1), needs_grouping=np.ones(len(rows), bool))
    policy = view.policy.using(recommender=recommender) if recommender else view.policy
    return Walkthrough(view, before, rows, folder, Stepper(policy, view.faces[rows], start.constraints()))


def apply(library: OpenLibrary, copy: Walkthrough, progress: Progress = silent) -> Applied:
    """Let the agent finish, and make the library's groups those of the copy, as one undo step."""
    library.store.require_writable()
    copy.stepper.run(progress)
    labels, before, decisions = copy.stepper.labels(), copy.before[copy.rows], copy.stepper.decisions
    with library.journal.edit("steps") as edit:
        outdated = copy.before.outdated_by(Snapshot.read(edit.store, copy.view.ids))[copy.rows]
        valid = ~np.isin(labels, labels[outdated])
        person = people_for(edit.store, before, labels, valid)
        standing = [decision for decision in decisions if valid[decision.held].all()]
        for decision in standing:
            if person[anchor := decision.offer.larger[0]] < 0:  # refusals are kept by person
                person[anchor] = edit.store.people.add()
        moved = valid & (person != before.person)
        place_each(edit, before.ids[moved], person[moved])
        for decision in standing:
            _uphold(edit, copy, decision, person)
        for decision in decisions:
            smaller, larger = copy.ids(decision.offer.smaller), copy.ids(decision.offer.larger)
            edit.examples.append(Example(smaller, larger, decision.merge, decision.offer.features, copy.view.basis))
            edit.faces += map(FaceId, smaller)
            edit.merges += decision.merge and decision.overruled
        edit.faces = list(dict.fromkeys(edit.faces))
    return Applied(int(moved.sum()), len(decisions), int((~valid).sum()))


def _uphold(edit: Edit, copy: Walkthrough, decision: Decision, person: Ints) -> None:
    """Record a decision so that no regroup undoes it."""
    smaller, anchor = decision.offer.smaller, decision.offer.larger[:1]
    for rows in (smaller, anchor):
        if (owner := int(person[rows[0]])) >= 0:
            edit.place(copy.ids(rows), owner)
            edit.raise_certainty(
                copy.ids(rows), Certainty.CONFIRMED if decision.merge and len(rows) <= SHOWN else Certainty.KEPT
            )
    if not decision.merge:
        edit.refuse(copy.ids(smaller), int(person[anchor[0]]))


def _faces_in(store: Store, folder: Path) -> list[int]:
    spellings = {os.fsencode(folder.absolute()), os.fsencode(folder.resolve())}
    return [face for spelling in spellings for face in store.faces.in_folder(spelling)]
