"""Decide whom a name from a file stands for, and whether a face may be given to them."""

from functools import cached_property
from statistics import fmean

from faceorg.arrays import unit
from faceorg.library.journal import queries
from faceorg.library.lookup import people_called
from faceorg.library.records import Certainty, FaceId, PersonId
from faceorg.library.store.faces import FaceRow
from faceorg.library.store.store import Store

SOMEONE_ELSE = 0.25
"""The similarity below which a face is not taken for a person on a file's word alone."""
_COMPARED = 20  # faces of each of several people with one name


def are_namesakes(contact: str, other: str) -> bool:
    """Return whether two contacts with one name are two people, as they are if one program has both."""
    return contact != other and contact.partition(":")[0] == other.partition(":")[0]


class NameResolver:
    """Give faces the names that files have for them. Make a new resolver for each transaction."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._people: dict[str, list[int]] = {}
        self._lost_a_face: set[int] = set()

    def offer(self, face: int, names: list[str], contact: str = "", *, has_namesake: bool = False) -> bool:
        """Give a face the first name, unless that was read for it before, or the user has decided otherwise.

        `contact` is whom the first name stands for in its program. Return whether the face was given the name.
        """
        read_before, row = self._store.file_names.of_face(face), self._store.faces.get(face)
        person = None
        if row and names[0] not in read_before and not row.dismissed:
            person = self._place(row, names[0], self._target(row, names[0], contact, has_namesake), read_before)
        self._store.file_names.add(face, names[0], person, contact)
        for name in names[1:]:
            self._store.file_names.add(face, name)
        return person is not None

    def people_for(self, name: str) -> list[int]:
        """Return those who have the name, or else whoever the user has made of the people that it stood for before."""
        if name not in self._people:
            before = self._store.file_names.people_given(name)
            called = sorted(people_called(self._store, name, exact=True), key=lambda person: person not in before)
            successors = (self._successor(person, name) for person in before)
            self._people[name] = called or list(dict.fromkeys(filter(None, successors)))
        return self._people[name]

    def people_of_contact(self, name: str, contact: str) -> list[int]:
        """Return the person whom a contact was imported as, if they still are there."""
        if (person := self._store.file_names.contacts_called(name).get(contact)) is None:
            return []
        now = person if person in self.people_for(name) else self._successor(person, name)
        return [now] if now else []

    def finish(self) -> None:
        """Have the agent look again at the groups that a named face was in: they may well be the same person."""
        self._store.faces.update(self._store.faces.of_people(self._lost_a_face, Certainty.GUESSED), needs_grouping=True)

    def _target(self, face: FaceRow, name: str, contact: str, has_namesake: bool) -> int | None:
        """Return the person whom the name stands for, or None for a new one. Of several, it is the likest."""
        people = self.people_for(name)
        if has_namesake:
            if known := self.people_of_contact(name, contact):
                return known[0]
            others = [one for one in self._store.file_names.contacts_called(name) if are_namesakes(one, contact)]
            taken = {person for other in others for person in self.people_of_contact(name, other)}
            people = [person for person in people if person not in taken]
        if face.person in people:
            return face.person
        if len(people) < 2 and not has_namesake:
            return next(iter(people), None)
        similarity = {person: self._similarity(face, person) for person in people}
        best = max(people, key=similarity.__getitem__, default=None)
        return None if best and has_namesake and similarity[best] < SOMEONE_ELSE else best

    def _similarity(self, face: FaceRow, person: int) -> float:
        own = self._store.embeddings.in_photo(face.photo).get(face.id)
        theirs = self._store.file_names.vectors_of(person, _COMPARED).values()
        return fmean(float(unit(own.vector) @ unit(other)) for other in theirs) if own and theirs else 0.0

    def _place(
        self, face: FaceRow, name: str, target: int | None, read_before: dict[str, PersonId | None]
    ) -> int | None:
        store = self._store
        owner = store.people.existing([face.person])[face.person] if face.person else None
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
        if person not in self.people_for(name):
            self._people[name].append(person)
        store.announce(store.faces.change([face.id]))
        store.people.update([person], user_edited=True)
        store.faces.update([face.id], person=person, certainty=Certainty.CONFIRMED, needs_grouping=True)
        store.announce(store.faces.change([face.id]))
        if owner and not owner.user_edited:
            self._lost_a_face.add(owner.id)
        return person

    def _successor(self, person: int, name: str) -> int | None:
        """Return the person if the user gave them another name, or whom they were merged into."""
        if self._store.people.exists(person):
            return person if queries.was_renamed_from(self._store, person, name) else None
        person = queries.merged_into(self._store, person)
        return person if self._store.people.exists(person) else None

    @cached_property
    def _corrected(self) -> set[FaceId]:
        return queries.corrected_faces(self._store)
