"""The user's corrections, with their costs. Each writes through a journal `Edit`."""

import operator
import unicodedata
from collections.abc import Iterable

from faceorg.errors import InputError
from faceorg.library.journal.journal import Edit
from faceorg.library.records import Certainty, FaceId, PersonId
from faceorg.library.store.database import AMONG, HAS_FACES, listed

Owners = dict[FaceId, PersonId | None]


def add(edit: Edit, faces: Iterable[int], person: int) -> None:
    owners = _owners(edit, faces)
    [target] = _people(edit, [person])
    edit.adds += sum(owner != target for owner in owners.values())
    edit.removes += sum(owner not in (None, target) for owner in owners.values())
    _teach(edit, [[face] for face in owners], target, merge=True)
    _teach_leaving(edit, owners, target)
    _move(edit, owners, target)


def remove(edit: Edit, faces: Iterable[int]) -> None:
    owners = {face: owner for face, owner in _owners(edit, faces).items() if owner is not None}
    edit.removes += len(owners)
    _teach_leaving(edit, dict(owners), None)
    _move(edit, dict(owners), None)
    edit.set("fresh", owners, 1)  # they may well be someone else


def confirm(edit: Edit, faces: Iterable[int]) -> None:
    owners, parts = _owners(edit, faces), dict[PersonId, list[FaceId]]()
    for face, owner in owners.items():
        if owner is None:
            raise InputError(f"Face {face} belongs to nobody, so there is nothing to confirm. Add it to a person.")
        parts.setdefault(owner, []).append(face)
    edit.faces += owners
    for person, part in parts.items():
        edit.place(part, person)
    edit.hold(owners, Certainty.CONFIRMED)


def dismiss(edit: Edit, faces: Iterable[int]) -> None:
    """Say that these are not faces. Putting one into a person takes that back."""
    owners = _owners(edit, faces)
    edit.removes += sum(owner is not None for owner in owners.values())
    _move(edit, owners, None)
    edit.set("dismissed", owners, 1)


def split(edit: Edit, faces: Iterable[int]) -> PersonId:
    owners = _owners(edit, faces)
    if not owners:
        raise InputError("A new person needs at least one face.")
    edit.removes += sum(owner is not None for owner in owners.values())
    edit.adds += len(owners) - 1
    for source in sorted({owner for owner in owners.values() if owner is not None}):
        _teach(edit, [[face for face, owner in owners.items() if owner == source]], source, merge=False)
    person = edit.new_person()
    _move(edit, owners, person)
    return person


def merge(edit: Edit, people: Iterable[int], *, keep_all: bool = True) -> PersonId:
    """Without `keep_all`, the agent stays free to move the faces that it guessed."""
    names = _people(edit, people)
    if not names:
        raise InputError("There is nobody to merge.")
    keeper = next((person for person, name in names.items() if name), next(iter(names)))
    others = [person for person in names if person != keeper]
    if others:
        faces = members(edit, others)
        edit.merges += len(others)
        _teach(edit, (members(edit, [other]) for other in others), keeper, merge=True)
        edit.faces += faces
        edit.place(faces, keeper)
        edit.allow(faces, keeper)
        if edit.catalogue.value(f"SELECT 1 FROM people WHERE id {AMONG} AND NOT hidden LIMIT 1", listed(others)):
            edit.set("hidden", [keeper], 0)  # nobody vanishes by being merged
        if keep_all:
            _keep_together(edit, keeper)
        for other in others:
            edit.merged(other, keeper)
            _inherit_refusals(edit, other, keeper)
    return keeper


def rename(edit: Edit, person: int, name: str | None) -> None:
    [target] = _people(edit, [person])
    tidy = tidy_name(name)
    edit.set("name", [target], tidy)
    if tidy:
        edit.set("hidden", [target], 0)
        _keep_together(edit, target)


def tidy_name(name: str | None) -> str | None:
    """One spelling for each name: composed accents, single spaces, no control characters. A blank is no name."""
    if name is not None and not isinstance(name, str):
        raise InputError(f"A name must be text, not {name!r}.")
    printable = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name or "")
    return " ".join(unicodedata.normalize("NFC", printable).split()) or None


def members(edit: Edit, people: Iterable[int]) -> list[FaceId]:
    return edit.catalogue.column(f"SELECT id FROM faces WHERE person {AMONG} ORDER BY id", listed(people))


def _teach(edit: Edit, smaller_groups: Iterable[list[FaceId]], person: PersonId, *, merge: bool) -> None:
    """A step that is made of several corrections, such as an answer, says for itself what it teaches."""
    if edit.kind in ("add", "remove", "merge", "split"):
        parts = list(smaller_groups)
        rest = sorted(set(members(edit, [person])).difference(*parts))
        for faces in parts:
            edit.teach(faces, rest, merge=merge)


def _teach_leaving(edit: Edit, owners: Owners, target: PersonId | None) -> None:
    leaving: dict[PersonId, list[list[FaceId]]] = {}
    for face, owner in owners.items():
        if owner is not None and owner != target:
            leaving.setdefault(owner, []).append([face])
    for source, faces in leaving.items():
        _teach(edit, faces, source, merge=False)


def _keep_together(edit: Edit, person: PersonId) -> None:
    guessed = edit.catalogue.column("SELECT id FROM faces WHERE person = ? AND hold = ?", person, Certainty.GUESSED)
    edit.place(guessed, person)
    edit.hold(guessed, Certainty.KEPT)


def _move(edit: Edit, owners: Owners, target: PersonId | None) -> None:
    """The reassignment under add, remove and split. A face never drifts back to the person that it left."""
    edit.faces += owners
    edit.place(owners, target)
    edit.set("hold", owners, Certainty.GUESSED if target is None else Certainty.CONFIRMED)
    if target is not None:
        edit.allow(owners, target)
        edit.set("dismissed", owners, 0)
    for source in sorted({owner for owner in owners.values() if owner is not None and owner != target}):
        if target is not None and not edit.catalogue.value("SELECT 1 FROM faces WHERE person = ? LIMIT 1", source):
            _inherit_refusals(edit, source, target)
        else:
            edit.refuse([face for face, owner in owners.items() if owner == source], source)


def _inherit_refusals(edit: Edit, gone: PersonId, heir: PersonId) -> None:
    refused = edit.refused_by(gone)
    edit.allow(refused, gone)
    sql = f"SELECT id FROM faces WHERE id {AMONG} AND person IS NOT ?"
    edit.refuse(edit.catalogue.column(sql, listed(refused), heir), heir)


def _owners(edit: Edit, faces: Iterable[int]) -> Owners:
    wanted = ids(faces, "face")
    found = dict(edit.catalogue.rows(f"SELECT id, person FROM faces WHERE id {AMONG}", listed(wanted)))
    _require_all(wanted, found, "face")
    return {FaceId(face): found[face] for face in wanted}


def _people(edit: Edit, people: Iterable[int]) -> dict[PersonId, str | None]:
    """Their names, in the order given."""
    wanted = ids(people, "person")
    sql = f"SELECT id, name FROM people WHERE id {AMONG} AND {HAS_FACES}"
    found = dict(edit.catalogue.rows(sql, listed(wanted)))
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
