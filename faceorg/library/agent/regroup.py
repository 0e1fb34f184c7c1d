"""Running the agent over the catalogue.

The agent works on a snapshot, outside any transaction. Whatever the user corrected meanwhile is left as
the user put it: those parts of the result are dropped, and their faces stay fresh for the next regroup.
"""

import numpy as np

from faceorg.arrays import Bools, Ints
from faceorg.grouping.episode.episode import Episode
from faceorg.library.agent.agent import Agent
from faceorg.library.agent.snapshot import Snapshot
from faceorg.library.journal.journal import Edit
from faceorg.library.records import Certainty
from faceorg.library.store.database import AMONG, Catalogue, listed
from faceorg.progress import Progress


def regroup(catalogue: Catalogue, agent: Agent, progress: Progress) -> None:
    catalogue.require_writable()
    waiting = catalogue.value("SELECT 1 FROM faces JOIN embeddings ON face = id WHERE fresh > dismissed LIMIT 1")
    if not waiting or (view := agent.view(catalogue)) is None:
        return
    ids, faces = view.ids, view.faces
    with catalogue.transaction(write=False):
        if (dismissed := np.isin(ids, catalogue.column("SELECT id FROM faces WHERE dismissed"))).any():
            ids, faces = ids[~dismissed], faces[np.flatnonzero(~dismissed)]
        before = Snapshot.read(catalogue, ids)
    labels = Episode(view.policy, faces, before.constraints()).run(progress)
    with catalogue.transaction():
        outdated = before.outdated_by(Snapshot.read(catalogue, ids))
        _store(catalogue, before, labels, ~np.isin(labels, labels[outdated]))


def _store(catalogue: Catalogue, before: Snapshot, labels: Ints, valid: Bools) -> None:
    person = people_for(catalogue, before, labels, valid)
    moved = valid & (person != before.person)
    rows = zip(person[moved].tolist(), before.ids[moved].tolist(), strict=True)
    catalogue.run_many("UPDATE faces SET person = nullif(?, -1) WHERE id = ?", rows)
    catalogue.run(f"UPDATE faces SET fresh = 0 WHERE id {AMONG}", listed(before.ids[valid & before.fresh]))


def people_for(catalogue: Catalogue, before: Snapshot, labels: Ints, valid: Bools) -> Ints:
    """The person id of each face, or -1. A group keeps the id of the person that it grew from."""
    owner: dict[int, int] = {}
    taken: set[int] = set()
    for label, person in _claims(before, labels):
        if label not in owner and person not in taken:
            owner[label] = person
            taken.add(person)
    groups, counts = np.unique(labels[valid], return_counts=True)
    for label in groups[counts > 1].tolist():
        if label not in owner:
            owner[label] = catalogue.run("INSERT INTO people DEFAULT VALUES")
    return np.array([owner.get(label, -1) for label in labels.tolist()], np.int64)


def place_each(edit: Edit, faces: Ints, person: Ints) -> None:
    """Put each face into its person, or with -1 leave it on its own."""
    for target in np.unique(person).tolist():
        edit.place(faces[person == target].tolist(), None if target < 0 else target)


def _claims(before: Snapshot, labels: Ints) -> list[tuple[int, int]]:
    """Each (group, person) that share faces: first by faces that the user placed, then pinned people, then by size.

    Faces that the agent took out of a person may have met one that it refuses. Their group has no claim to it.
    """
    firmness = before.pinned * (1 + (before.hold > Certainty.GUESSED))
    keys, sizes = np.unique(((labels << 34) + (before.person << 2) + firmness)[before.person >= 0], return_counts=True)
    parts = np.column_stack([keys >> 34, keys >> 2 & 0xFFFFFFFF, keys & 3])
    face, refusing = before.refused().T
    barred = set(zip(labels[face].tolist(), refusing.tolist(), strict=True))
    ranked = parts[np.lexsort((-sizes, -parts[:, 2]))].tolist()
    return [(label, person) for label, person, _ in ranked if (label, person) not in barred]
