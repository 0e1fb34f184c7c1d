"""Decide whom a name from a file stands for, and whether a face may be given to them."""

from functools import cached_property

from faceorg.library.journal import queries
from faceorg.library.lookup import people_called
from faceorg.library.records import Certainty, FaceId, PersonId
from faceorg.library.store.faces import FaceRow
from faceorg.library.store.store import Store


class NameResolver:
    """Give faces the names that files have for them. Make a new resolver for each transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._people: dict[str, int] = {}
        self._lost_a_face: set[int] = set()

    def offer(self, face: int, names: list[str]) -> None:
        """Give a face the first name, unless that was read for it before, or the user has decided otherwise."""
        read_before, row = self._store.file_names.of_face(face), self._store.faces.get(face)
        person = self._place(row, names[0], read_before) if row and names[0] not in read_before else None
        for name in names:
            self._store.file_names.add(face, name, person if name == names[0] else None)

    def finish(self) -> None:
        """Have the agent look again at the groups that a named face was in: they may well be the same person."""
        self._store.faces.update(self._store.faces.of_people(self._lost_a_face, Certainty.GUESSED), needs_grouping=True)

    def _place(self, face: FaceRow, name: str, read_before: dict[str, PersonId | None]) -> int | None:
        store = self._store
        if face.dismissed:
            return None
        owner = store.people.existing([face.person])[face.person] if face.person else None
        target = owner.id if owner and owner.name == name else self._person_called(name)
        if owner:
            held = face.certainty > Certainty.GUESSED
            # A group is not named if the user took its name away, or may yet redo a naming.
            unnamed = owner.name is None and (held or not owner.user_edited)
            if target is None and unnamed and not queries.was_ever_renamed(store, owner.id):
                store.people.update([owner.id], name=name)
                target = owner.id
            named_by_a_file = owner.name is not None and read_before.get(owner.name) == owner.id
            if held and target != owner.id and (not named_by_a_file or face.id in self._corrected):
                return None
        if target and store.people.refuses(target, face.id):
            return None
        person = target or store.people.add(name)
        self._people.setdefault(name, person)
        store.announce(store.faces.change([face.id]))
        store.people.update([person], user_edited=True)
        store.faces.update([face.id], person=person, certainty=Certainty.CONFIRMED, needs_grouping=True)
        store.announce(store.faces.change([face.id]))
        if owner and not owner.user_edited:
            self._lost_a_face.add(owner.id)
        return person

    def _person_called(self, name: str) -> int | None:
        """Return someone of that name, or else whoever the user has made of the person that it stood for before."""
        if name not in self._people:
            before = self._store.file_names.people_given(name)
            called = sorted(people_called(self._store, name, exact=True), key=lambda person: person not in before)
            successors = (self._successor(person, name) for person in before)
            if person := next(iter(called), None) or next(filter(None, successors), None):
                self._people[name] = person
        return self._people.get(name)

    def _successor(self, person: int, name: str) -> int | None:
        """Return the person if the user gave them another name, or whom they were merged into."""
        if self._store.people.exists(person):
            return person if queries.was_renamed_from(self._store, person, name) else None
        person = queries.merged_into(self._store, person)
        return person if self._store.people.exists(person) else None

    @cached_property
    def _corrected(self) -> set[FaceId]:
        return queries.corrected_faces(self._store)
