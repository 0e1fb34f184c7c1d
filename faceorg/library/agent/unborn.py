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
    if not (born := store.births.dates()):
        return
    changed = {key for write in edit.writes if write.field == "born" for key in write.keys}
    for write in [write for write in edit.writes if write.field == "merged_into"]:
        theirs = born.get(write.keys[0], "")
        if theirs and theirs.startswith(born.get(write.new, "")):  # the one who stays has none, or a rougher one
            born[write.new] = theirs
            edit.set("born", [write.new], theirs)
    faces = store.faces.in_photos(key for write in edit.writes if write.field == "user_date" for key in write.keys)
    if edit.kind != "merge":
        faces += [key for w in edit.writes if w.field == "person" and w.old != w.new for key in w.keys]
    early = store.births.early_faces_of(changed, Certainty.KEPT) + store.births.early_among(faces, Certainty.KEPT)
    _take_out(edit, set(early))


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
