"""What the journal knows of the faces that the user has lately taken out of people."""

from typing import NamedTuple, cast

from faceorg.library.records import FaceId, PersonId
from faceorg.library.store.store import Store

_KINDS = ("remove", "add", "split", "unmerge")
_RECENT = 30  # corrections that took faces out


class Departure(NamedTuple):
    source: PersonId
    target: PersonId | None
    """The person whom the faces belong to now. None if they are on their own."""
    faces: list[FaceId]
    offered: bool
    """The faces have not left: parting a merge found that they should, but the user had placed them."""


def recent_departures(store: Store) -> list[Departure]:
    """Return the faces that left each person for each other, the latest first."""
    rows = sorted((row for kind in _KINDS for row in store.corrections.of_kind(kind) if not row.undone), reverse=True)
    found: dict[tuple[PersonId, PersonId | None, bool], list[FaceId]] = {}
    for row in [row for row in rows if row.removes][:_RECENT]:
        offered = row.kind == "unmerge"
        for write in store.corrections.writes(row.id):
            if write.field == ("offered_to" if offered else "person") and write.old not in (None, write.new):
                for face, owner in store.faces.counted_owners(write.keys).items():
                    if (owner == write.old) == offered:
                        target = write.new if offered else owner
                        found.setdefault((write.old, cast(PersonId | None, target), offered), []).append(face)
    return [
        Departure(source, target, sorted({*faces}), offered)
        for (source, target, offered), faces in found.items()
        if store.people.exists(source) and (target is None or store.people.exists(target))
    ]


def left_in(store: Store, person: int) -> set[int]:
    """Return the faces that were offered as followers, and that the user left in this person."""
    answers = (store.corrections.writes(row.id) for row in store.corrections.of_kind("follow") if not row.undone)
    return {face for writes in answers for w in writes if w.field == "left_in" and w.new == person for face in w.keys}
