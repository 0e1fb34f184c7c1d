"""The user's corrections, with their costs. Each writes through a journal `Step`."""

import operator
import unicodedata
from collections.abc import Iterable

from faceorg.errors import InputError
from faceorg.library.journal.journal import Step
from faceorg.library.records import FaceId, Hold, PersonId
from faceorg.library.store.database import AMONG, HAS_FACES, listed

Owners = dict[FaceId, PersonId | None]


def add(step: Step, faces: Iterable[int], person: int) -> None:
    owners = _owners(step, faces)
    [target] = _people(step, [person])
    step.adds += sum(owner != target for owner in owners.values())
    step.removes += sum(owner not in (None, target) for owner in owners.values())
    _teach(step, [[face] for face in owners], target, merge=True)
    _teach_leaving(step, owners, target)
    _move(step, owners, target)


def remove(step: Step, faces: Iterable[int]) -> None:
    owners = {face: owner for face, owner in _owners(step, faces).items() if owner is not None}
    step.removes += len(owners)
    _teach_leaving(step, dict(owners), None)
    _move(step, dict(owners), None)
    step.set("fresh", owners, 1)  # they may well be someone else


def confirm(step: Step, faces: Iterable[int]) -> None:
    owners, parts = _owners(step, faces), dict[PersonId, list[FaceId]]()
    for face, owner in owners.items():
        if owner is None:
            raise InputError(f"Face {face} belongs to nobody, so there is nothing to confirm. Add it to a person.")
        parts.setdefault(owner, []).append(face)
    step.faces += owners
    for person, part in parts.items():
        step.place(part, person)
    step.hold(owners, Hold.CONFIRMED)


def dismiss(step: Step, faces: Iterable[int]) -> None:
    """Say that these are not faces. Putting one into a person takes that back."""
    owners = _owners(step, faces)
    step.removes += sum(owner is not None for owner in owners.values())
    _move(step, owners, None)
    step.set("dismissed", owners, 1)


def split(step: Step, faces: Iterable[int]) -> PersonId:
    owners = _owners(step, faces)
    if not owners:
        raise InputError("A new person needs at least one face.")
    step.removes += sum(owner is not None for owner in owners.values())
    step.adds += len(owners) - 1
    for source in sorted({owner for owner in owners.values() if owner is not None}):
        _teach(step, [[face for face, owner in owners.items() if owner == source]], source, merge=False)
    person = step.new_person()
    _move(step, owners, person)
    return person


def merge(step: Step, people: Iterable[int], *, keep_all: bool = True) -> PersonId:
    """Without `keep_all`, the agent stays free to move the faces that it guessed."""
    names = _people(step, people)
    if not names:
        raise InputError("There is nobody to merge.")
    keeper = next((person for person, name in names.items() if name), next(iter(names)))
    others = [person for person in names if person != keeper]
    if others:
        faces = members(step, others)
        step.merges += len(others)
        _teach(step, (members(step, [other]) for other in others), keeper, merge=True)
        step.faces += faces
        step.place(faces, keeper)
        step.allow(faces, keeper)
        if step.catalogue.value(f"SELECT 1 FROM people WHERE id {AMONG} AND NOT hidden LIMIT 1", listed(others)):
            step.set("hidden", [keeper], 0)  # nobody vanishes by being merged
        if keep_all:
            _keep_together(step, keeper)
        for other in others:
            step.merged(other, keeper)
            _inherit_refusals(step, other, keeper)
    return keeper


def rename(step: Step, person: int, name: str | None) -> None:
    [target] = _people(step, [person])
    tidy = tidy_name(name)
    step.set("name", [target], tidy)
    if tidy:
        step.set("hidden", [target], 0)
        _keep_together(step, target)


def tidy_name(name: str | None) -> str | None:
    """One spelling for each name: composed accents, single spaces, no control characters. A blank is no name."""
    if name is not None and not isinstance(name, str):
        raise InputError(f"A name must be text, not {name!r}.")
    printable = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name or "")
    return " ".join(unicodedata.normalize("NFC", printable).split()) or None


def members(step: Step, people: Iterable[int]) -> list[FaceId]:
    return step.catalogue.column(f"SELECT id FROM faces WHERE person {AMONG} ORDER BY id", listed(people))


def _teach(step: Step, guests: Iterable[list[FaceId]], person: PersonId, *, merge: bool) -> None:
    """A step that is made of several corrections, such as an answer, says for itself what it teaches."""
    if step.kind in ("add", "remove", "merge", "split"):
        parts = list(guests)
        rest = sorted(set(members(step, [person])).difference(*parts))
        for faces in parts:
            step.teach(faces, rest, merge=merge)


def _teach_leaving(step: Step, owners: Owners, target: PersonId | None) -> None:
    leaving: dict[PersonId, list[list[FaceId]]] = {}
    for face, owner in owners.items():
        if owner is not None and owner != target:
            leaving.setdefault(owner, []).append([face])
    for source, faces in leaving.items():
        _teach(step, faces, source, merge=False)


def _keep_together(step: Step, person: PersonId) -> None:
    guessed = step.catalogue.column("SELECT id FROM faces WHERE person = ? AND hold = ?", person, Hold.GUESSED)
    step.place(guessed, person)
    step.hold(guessed, Hold.KEPT)


def _move(step: Step, owners: Owners, target: PersonId | None) -> None:
    """The reassignment under add, remove and split. A face never drifts back to the person that it left."""
    step.faces += owners
    step.place(owners, target)
    step.set("hold", owners, Hold.GUESSED if target is None else Hold.CONFIRMED)
    if target is not None:
        step.allow(owners, target)
        step.set("dismissed", owners, 0)
    for source in sorted({owner for owner in owners.values() if owner is not None and owner != target}):
        if target is not None and not step.catalogue.value("SELECT 1 FROM faces WHERE person = ? LIMIT 1", source):
            _inherit_refusals(step, source, target)
        else:
            step.refuse([face for face, owner in owners.items() if owner == source], source)


def _inherit_refusals(step: Step, gone: PersonId, heir: PersonId) -> None:
    refused = step.refused_by(gone)
    step.allow(refused, gone)
    sql = f"SELECT id FROM faces WHERE id {AMONG} AND person IS NOT ?"
    step.refuse(step.catalogue.column(sql, listed(refused), heir), heir)


def _owners(step: Step, faces: Iterable[int]) -> Owners:
    wanted = ids(faces, "face")
    found = dict(step.catalogue.rows(f"SELECT id, person FROM faces WHERE id {AMONG}", listed(wanted)))
    _require_all(wanted, found, "face")
    return {FaceId(face): found[face] for face in wanted}


def _people(step: Step, people: Iterable[int]) -> dict[PersonId, str | None]:
    """Their names, in the order given."""
    wanted = ids(people, "person")
    sql = f"SELECT id, name FROM people WHERE id {AMONG} AND {HAS_FACES}"
    found = dict(step.catalogue.rows(sql, listed(wanted)))
    _require_all(wanted, found, "person")
    return {PersonId(person): found[person] for person in wanted}


def ids(given: Iterable[int], noun: str) -> list[int]:
    """Plain ints, each once, in the order given."""
    try:
        return list(dict.fromkeys(operator.index(one) for one in given))
    except TypeError as error:
        raise InputError(f"Expected {noun} ids, which are whole numbers: {error}.") from error


def _require_all(wanted: list[int], found: dict[int, object], noun: str) -> None:
    for one in wanted:
        if one not in found:
            raise InputError(f"This library has no {noun} {one}.")
