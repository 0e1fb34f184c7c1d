"""Reading people and faces. Dismissed faces, and those whose photo is gone from the disk, are left out."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from faceorg.errors import InputError
from faceorg.library.records import Certainty, Face, FaceId, Person, PersonId, PersonSummary
from faceorg.library.store.database import AMONG, Catalogue, listed
from faceorg.library.store.paths import stored_path


class Browser:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue

    def people(self) -> list[Person]:
        with self._catalogue.transaction(write=False):
            rows = self._catalogue.rows("SELECT person, id FROM faces WHERE person AND NOT absent ORDER BY person, id")
            faces = {person: [face for _, face in run] for person, run in groupby(rows, lambda row: row[0])}
            return [Person(one.id, one.name, faces[one.id], one.hidden) for one in self.summaries()]

    def summaries(self, among: Iterable[int] | None = None) -> list[PersonSummary]:
        """Everyone, or those of `among` who still have faces, in `gallery_order`."""
        which, values = ("IS NOT NULL", []) if among is None else (AMONG, [listed(among)])
        chosen = "SELECT id FROM faces WHERE id = people.cover AND person = people.id AND absent = 0"
        # SQLite takes the bare column `id` from the row that holds the maximum.
        sql = f"""SELECT person, name, count, coalesce(({chosen}), best), hidden FROM people JOIN (
                      SELECT person, count(*) AS count, id AS best, max(coalesce(score, 0))
                      FROM faces WHERE person {which} AND absent = 0 GROUP BY person
                  ) ON person = people.id"""
        rows = self._catalogue.rows(sql, *values)
        found = (PersonSummary(id, name, count, cover, bool(hidden)) for id, name, count, cover, hidden in rows)
        return sorted(found, key=gallery_order)

    def faces_of(self, person: int | None) -> list[FaceId]:
        """Oldest first. With None, the faces on their own."""
        sql = """SELECT faces.id FROM faces JOIN photos ON photos.id = photo
                 WHERE person IS ? AND absent = 0 AND dismissed = 0 ORDER BY taken, faces.id"""
        return self._catalogue.column(sql, person)

    def dismissed(self) -> list[FaceId]:
        """Those marked "not a face", the newest in the library first."""
        sql = "SELECT id FROM faces WHERE person IS NULL AND absent = 0 AND dismissed = 1 ORDER BY id DESC"
        return self._catalogue.column(sql)

    def sample(self, person: int, count: int) -> list[FaceId]:
        """Faces spread evenly from the clearest to the least clear, so that a mixed group shows as one."""
        faces = self._catalogue.column(
            "SELECT id FROM faces WHERE person = ? AND absent = 0 ORDER BY score DESC, id", person
        )
        return faces if len(faces) <= count else [faces[place * len(faces) // count] for place in range(count)]

    def person_of(self, face: int) -> PersonId | None:
        if not (rows := self._catalogue.rows(f"SELECT person FROM faces WHERE id {AMONG}", listed([face]))):
            raise InputError(f"This library has no face {face}.")
        return None if rows[0][0] is None else PersonId(rows[0][0])

    def owners(self, among: Iterable[int]) -> dict[FaceId, int | None]:
        """The person of each of these faces."""
        return dict(
            self._catalogue.rows(
                f"SELECT id, person FROM faces WHERE id {AMONG} AND NOT (absent OR dismissed)", listed(among)
            )
        )

    def count(self, *, alone: bool = False) -> int:
        """How many faces there are, or how many on their own."""
        sql = f"SELECT count(*) FROM faces WHERE absent = 0 AND dismissed = 0 {'AND person IS NULL' * alone}"
        return int(self._catalogue.value(sql))

    def faces(self, among: Iterable[int] | None = None) -> list[Face]:
        """By id."""
        which, values = ("", []) if among is None else (f"AND faces.id {AMONG}", [listed(among)])
        sql = f"""SELECT faces.id, photo, (SELECT min(path) FROM files WHERE files.photo = faces.photo),
                         taken, person, hold, x, y, faces.width, faces.height
                  FROM faces JOIN photos ON photos.id = photo
                  WHERE NOT (absent OR dismissed) {which} ORDER BY faces.id"""
        return [
            Face(face, photo, path and stored_path(path), _box(box), taken, person, hold == Certainty.CONFIRMED)
            for face, photo, path, taken, person, hold, *box in self._catalogue.rows(sql, *values)
        ]

    def folders(self) -> list[Path]:
        return [stored_path(path) for path in self._catalogue.column("SELECT path FROM folders ORDER BY path")]


def gallery_order(person: PersonSummary) -> tuple[bool, str, int, int]:
    """Named people by name, then the others, largest first."""
    return person.name is None, (person.name or "").casefold(), -person.count, person.id


def _box(sides: list[Any]) -> tuple[float, float, float, float] | None:
    return None if sides[0] is None else tuple(sides)
