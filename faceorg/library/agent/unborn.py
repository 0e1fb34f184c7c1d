"""No face is given to someone not yet born, unless the user adds it, confirms it or merges its person.

The agent knows the rule from its snapshot. This module takes out the faces that a change leaves on the wrong side.
"""

from collections import Counter

from faceorg.library.journal.edit import Edit
from faceorg.library.records import Certainty
from faceorg.library.store.births import EarlyFace
from faceorg.library.store.store import Store


def follow_births(edit: Edit) -> None:
    """Extend an edit: pass birth dates on through its merges, and take out the faces that it makes too early."""
    store = edit.store
    births = [write for write in edit.writes if write.field == "born"]
    if not (born := store.births.dates()) and not births:
        return
    for merge in [write for write in edit.writes if write.field == "merged_into" and write.new]:
        theirs = born.get(merge.keys[0], "")
        if theirs and theirs.startswith(born.get(merge.new, "")):  # the one who stays has none, or a rougher one
            born[merge.new] = theirs
            edit.set("born", [merge.new], theirs)
    redated = store.faces.in_photos(key for write in edit.writes if write.field == "user_date" for key in write.keys)
    moves = [write for write in edit.writes if write.field == "person" and write.old != write.new]
    moved = [] if edit.kind == "merge" else [key for write in moves for key in write.keys]
    early = store.births.early_faces_of([key for write in births for key in write.keys], Certainty.KEPT)
    _take_out(edit, {*early, *store.births.early_among(redated + moved, Certainty.KEPT)})
    # The old dates may have kept faces apart. One face that needs grouping makes the agent look at its whole group.
    mended = [face for write in births if write.old for face in store.faces.of_people(write.keys)[:1]]
    store.faces.update(redated + mended, needs_grouping=True)


def _take_out(edit: Edit, early: set[EarlyFace]) -> None:
    """Leave faces on their own for the agent to place. Nobody loses all their faces, and with them their name."""
    counts = Counter(face.person for face in early)
    emptied = {person for person, count in counts.items() if count == len(edit.store.faces.of_people([person]))}
    leaving = sorted(face.id for face in early if face.person not in emptied)
    edit.place(leaving, None)
    edit.set("certainty", leaving, Certainty.GUESSED)
    edit.set("needs_grouping", leaving, 1)


def take_out_early_guesses(store: Store) -> None:
    """Take out the agent's guesses that have become too early outside an edit, as when a scan reads a new date."""
    if store.births.early_faces_of(born := store.births.dates(), Certainty.GUESSED):
        with store.transaction():
            _take_out(edit := Edit(store, ""), set(store.births.early_faces_of(born, Certainty.GUESSED)))
            store.announce(edit.change)
