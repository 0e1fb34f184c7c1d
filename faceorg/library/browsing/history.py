"""Every correction in the journal, undone or not, with enough to recognise it by."""

from dataclasses import dataclass

from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Correction, FaceId

_PEOPLE = """
    SELECT correction, CASE WHEN field IN ('name', 'hidden', 'cover') THEN json_extract(keys, '$[0]')
                            ELSE coalesce(new, old) END, CASE WHEN field = 'name' THEN new END
    FROM changes WHERE field IN ('person', 'name', 'hidden', 'cover') ORDER BY rowid
"""


@dataclass(frozen=True)
class Entry:
    correction: Correction
    name: str | None
    """The name that it gave, or else that of the person whom it concerned."""
    face: FaceId | None


def history(library: OpenLibrary) -> list[Entry]:
    """Oldest first."""
    catalogue = library.store
    with catalogue.transaction(write=False):
        names = dict(catalogue.rows("SELECT id, name FROM people WHERE name IS NOT NULL"))
        faces = dict(catalogue.rows("SELECT person, min(id) FROM faces WHERE person IS NOT NULL GROUP BY 1"))
        people: dict[int, int | None] = {}
        given: dict[int, str] = {}
        for number, person, name in catalogue.rows(_PEOPLE):
            people[number] = people.get(number) or person
            if name:
                given[number] = name
        return [
            Entry(
                c,
                given.get(c.id) or names.get(people.get(c.id)),
                c.faces[0] if c.faces else faces.get(people.get(c.id)),
            )
            for c in library.journal._read("TRUE ORDER BY id")
        ]
