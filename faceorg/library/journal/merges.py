"""What the journal knows of past merges, so that one can be parted long afterwards.

A merge notes `merged_into` from None to the person who stays. Parting it notes the reverse.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from faceorg.library.records import Certainty, FaceId, PersonId
from faceorg.library.store.corrections import Write
from faceorg.library.store.learning import ExampleRow
from faceorg.library.store.store import Store


@dataclass(frozen=True)
class Merge:
    correction: int
    gone: PersonId
    """The person who was merged into the other."""
    brought: dict[FaceId, int]
    """The faces that came with them and have not been moved since, each with the certainty that it had before."""
    own: set[FaceId]
    """The faces that the other person is known to have had already."""
    refused: set[int]
    """The faces that `gone` refused."""
    passed_on: set[int]
    """Those of `refused` that the other person refuses only because of the merge."""
    births: list[Write]
    """The birth date that the merge passed on, if any."""


def latest_merge(store: Store, person: int) -> Merge | None:
    """Return the latest merge into a person that is not parted, and of which they still have a face."""
    if not store.people.exists(person) or not (notes := store.corrections.writes_to(["merged_into"])):
        return None
    in_force = {row.id for row in store.corrections.in_force()}
    standing: dict[int, tuple[int, int | None]] = {}
    for correction in sorted(notes.keys() & in_force):
        for write in notes[correction]:
            standing.pop(write.keys[0], None)
            standing[write.keys[0]] = correction, write.new
    for gone, (correction, into) in reversed(standing.items()):
        if into == person and not store.people.exists(gone):
            later = [store.corrections.writes(number) for number in sorted(in_force) if number > correction]
            if (merge := _read(store, correction, PersonId(gone), person, later)).brought:
                return merge
    return None


def _parted_faces(store: Store) -> dict[int, set[int]]:
    """Return the faces that parting has taken back out of each merge, by the merge's correction."""
    partings = {row.id: row.faces for row in store.corrections.of_kind("unmerge") if not row.undone}
    merged_by: dict[int, int] = {}
    parted: dict[int, set[int]] = {}
    for correction, notes in store.corrections.writes_to(["merged_into"]).items() if partings else ():
        for note in notes:
            if note.new:
                merged_by[note.keys[0]] = correction
            elif correction in partings and note.keys[0] in merged_by:
                parted.setdefault(merged_by[note.keys[0]], set()).update(partings[correction])
    return parted


def without_parted(store: Store, examples: list[ExampleRow]) -> list[ExampleRow]:
    """Return the examples, less those that say "same person" of a merge that has since been parted."""
    parted = _parted_faces(store)
    return [
        row
        for row in examples
        if not row.merge or parted.get(row.correction, set()).isdisjoint([*row.smaller, *row.larger])
    ]


def _read(store: Store, correction: int, gone: PersonId, person: int, later: list[list[Write]]) -> Merge:
    writes, since = store.corrections.writes(correction), [write for each in later for write in each]
    here, guessed = store.faces.of_people([person]), set(store.faces.of_people([person], at_most=Certainty.GUESSED))
    came, certainty = _keys(writes, "person", gone, person), _first_values(writes, "certainty")
    came -= {face for each in later for face in _moved_singly(each)} & _confirmed(store, person)
    owner_then, certainty_then = _first_values(since, "person"), _first_values(since, "certainty")
    # A face that the agent placed after the merge is a guess, until a later correction makes it more.
    firm = (face for face in here if face in certainty or certainty_then.get(face, face not in guessed))
    own = {face for face in firm if face not in came and owner_then.get(face, person) == person}
    brought = {face: certainty.get(face, Certainty.KEPT) for face in here if face in came}
    refused = _keys(writes, "refusal", gone, None)
    passed_on = (refused & _keys(writes, "refusal", None, person)) - owner_then.keys()
    births = [write for write in writes if write.field == "born" and write.keys == [person]]
    return Merge(correction, gone, brought, own, refused, passed_on, births)


def _confirmed(store: Store, person: int) -> set[FaceId]:
    return set(store.faces.of_people([person])) - set(store.faces.of_people([person], at_most=Certainty.KEPT))


def _keys(writes: list[Write], field: str, old: int | None, new: int | None) -> set[int]:
    return {key for write in writes if (write.field, write.old, write.new) == (field, old, new) for key in write.keys}


def _first_values(writes: list[Write], field: str) -> dict[int, Any]:
    """Return the value that each row had before the first of these writes to it."""
    return {key: write.old for write in reversed(writes) if write.field == field for key in write.keys}


def _moved_singly(writes: list[Write]) -> Iterator[int]:
    """Yield the faces that one correction moved, other than by merging or parting whole people."""
    whole = {write.keys[0] for write in writes if write.field == "merged_into"}
    for write in writes:
        if write.field == "person" and write.old != write.new and whole.isdisjoint((write.old, write.new)):
            yield from write.keys
