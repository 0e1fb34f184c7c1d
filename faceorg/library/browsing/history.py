"""Every correction in the journal, undone or not, with enough to recognise it by."""

from dataclasses import dataclass

from faceorg.library.journal.queries import subjects
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Correction, FaceId


@dataclass(frozen=True)
class Entry:
    correction: Correction
    name: str | None
    """The name that it gave, or else that of the person whom it concerned."""
    face: FaceId | None


def history(library: OpenLibrary) -> list[Entry]:
    """Return an entry for each correction, oldest first."""
    store, entries = library.store, []
    with store.transaction(write=False):
        names, first_faces, about = store.people.all_names(), store.people.first_faces(), subjects(store)
        for row in store.corrections.all():
            person, name = about.get(row.id, (None, None))
            face = row.faces[0] if row.faces else first_faces.get(person or 0)
            entries.append(Entry(row.record(), name or names.get(person or 0), face))
    return entries
