"""Whom a name from a file stands for, and whether a face may be given to them."""

import json
from functools import cached_property

from faceorg.library.records import Certainty
from faceorg.library.store.database import AMONG, HAS_FACES, Catalogue, listed

_IN_FORCE = "changes JOIN corrections ON id = correction AND NOT undone"


class NameResolver:
    """For one transaction."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._people: dict[str, int] = {}
        self._left: set[int] = set()

    def offer(self, face: int, names: list[str]) -> None:
        """The face takes the first name, unless it has heard it before or the user has decided otherwise."""
        heard = dict(self._catalogue.rows("SELECT name, person FROM file_names WHERE face = ?", face))
        person = None if names[0] in heard else self._place(face, names[0], heard)
        rows = [(face, name, person if name == names[0] else None) for name in names]
        self._catalogue.run_many("INSERT OR IGNORE INTO file_names VALUES (?, ?, ?)", rows)

    def finish(self) -> None:
        """The agent looks again at the groups that a named face was in: they may well be the same person."""
        sql = f"UPDATE faces SET fresh = 1 WHERE NOT fresh AND hold = ? AND person {AMONG}"
        self._catalogue.run(sql, Certainty.GUESSED, listed(self._left))

    def _place(self, face: int, name: str, heard: dict[str, int | None]) -> int | None:
        sql = """SELECT person, hold, dismissed, name, pinned FROM faces LEFT JOIN people ON people.id = person
                 WHERE faces.id = ?"""
        [(owner, hold, dismissed, called, pinned)] = self._catalogue.rows(sql, face)
        if dismissed:
            return None
        target = owner if called == name else self._person_called(name)
        held = owner is not None and hold > Certainty.GUESSED
        if target is None and owner is not None and called is None and (held or not pinned) and self._may_name(owner):
            self._catalogue.run("UPDATE people SET name = ? WHERE id = ?", name, owner)
            target = owner
        if held and target != owner and (heard.get(called) != owner or face in self._corrected):
            return None  # whereas a name that only a file gave follows the file
        if self._catalogue.value("SELECT 1 FROM refusals WHERE person = ? AND face = ?", target, face):
            return None
        person: int = target or self._catalogue.run("INSERT INTO people (name) VALUES (?)", name)
        self._people.setdefault(name, person)
        self._catalogue.run("UPDATE people SET pinned = 1 WHERE id = ?", person)
        self._catalogue.run(
            "UPDATE faces SET person = ?, hold = ?, fresh = 1 WHERE id = ?", person, Certainty.CONFIRMED, face
        )
        if owner is not None and not pinned:
            self._left.add(owner)
        return person

    def _person_called(self, name: str) -> int | None:
        """Someone of that name, else whoever the user has made of the person that it stood for before."""
        if name not in self._people:
            before = self._catalogue.column("SELECT DISTINCT person FROM file_names WHERE name = ? AND person", name)
            sql = f"SELECT id FROM people WHERE name = ? AND {HAS_FACES} ORDER BY id {AMONG} DESC, id"
            heirs = (self._heir(person, name) for person in before)
            if person := self._catalogue.value(sql, name, listed(before)) or next(filter(None, heirs), None):
                self._people[name] = person
        return self._people.get(name)

    def _heir(self, person: int, name: str) -> int | None:
        """The person under its new name, or whom it was merged into."""
        renamed = f"SELECT 1 FROM {_IN_FORCE} WHERE field = 'name' AND old = ? AND keys = ?"
        if self._exists(person):
            return person if self._catalogue.value(renamed, name, listed([person])) else None
        sql = f"""SELECT id, new FROM {_IN_FORCE} WHERE field = 'person' AND old = ? AND new != old AND merges
                  AND id > ? ORDER BY id DESC LIMIT 1"""
        after = 0
        while merge := self._catalogue.rows(sql, person, after):
            after, person = map(int, merge[0])
            if self._exists(person):
                return person
        return None

    def _exists(self, person: int) -> bool:
        return bool(self._catalogue.value(f"SELECT 1 FROM people WHERE id = ? AND {HAS_FACES}", person))

    def _may_name(self, person: int) -> bool:
        """Not if the user took its name away, or may yet redo a naming."""
        return not self._catalogue.value("SELECT 1 FROM changes WHERE field = 'name' AND keys = ?", listed([person]))

    @cached_property
    def _corrected(self) -> set[int]:
        lists = self._catalogue.column("SELECT faces FROM corrections WHERE NOT undone")
        return {face for faces in lists for face in json.loads(faces)}
