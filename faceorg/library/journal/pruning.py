"""Taking faces, people and names out of the journal, so that the rest of it can still be undone.

- A correction that involves one of the people or names is dropped. What it did to other faces becomes permanent,
  so those faces leave the corrections before it.
- Any other correction only loses the faces. It is dropped once it has nothing left to do.
- If a correction that is undone is affected, nothing can be redone.
"""

import json
from collections import defaultdict
from collections.abc import Set

from faceorg.library.journal.journal import Write
from faceorg.library.store.database import Catalogue, listed

_OF_PEOPLE = ("name", "hidden", "cover", "heir")  # the fields whose keys are people, not faces
_TO_PEOPLE = ("person", "refusal", "heir")  # those whose values are


def journal_of(catalogue: Catalogue) -> dict[int, list[Write]]:
    """Each correction's writes, in order."""
    journal = defaultdict(list)
    for number, field, keys, old, new in catalogue.rows(
        "SELECT correction, field, keys, old, new FROM changes ORDER BY rowid"
    ):
        journal[number].append(Write(field, json.loads(keys), old, new))
    return journal


def prune(catalogue: Catalogue, faces: Set[int], people: Set[int], names: Set[str]) -> None:
    journal, settled = journal_of(catalogue), set(faces)
    for number, acted_on, undone in catalogue.rows("SELECT id, faces, undone FROM corrections ORDER BY id DESC"):
        writes, own = journal[number], json.loads(acted_on)
        dropped = any(_involves(write, people, names) for write in writes)
        left = [rest for write in writes if (rest := _without(write, settled)).keys]
        if not dropped and left == writes and settled.isdisjoint(own):
            continue
        if undone:
            catalogue.run("DELETE FROM corrections WHERE undone")
        elif dropped or all(write.old == write.new for write in left):
            catalogue.run("DELETE FROM corrections WHERE id = ?", number)
            if dropped:
                settled.update(*(write.keys for write in writes if write.field not in _OF_PEOPLE))
        else:
            _rewrite(catalogue, number, left, [face for face in own if face not in settled])
    sql = "SELECT rowid, guest, host FROM examples"
    taught = [(row,) for row, *sides in catalogue.rows(sql) if any(faces & {*json.loads(side)} for side in sides)]
    catalogue.run_many("DELETE FROM examples WHERE rowid = ?", taught)


def _involves(write: Write, people: Set[int], names: Set[str]) -> bool:
    values = write.old, write.new
    return (
        (write.field in _OF_PEOPLE and not people.isdisjoint(write.keys))
        or (write.field in _TO_PEOPLE and not people.isdisjoint(values))
        or (write.field == "name" and not names.isdisjoint(values))
    )


def _without(write: Write, faces: Set[int]) -> Write:
    if write.field in _OF_PEOPLE:
        return write
    return write._replace(keys=[face for face in write.keys if face not in faces])


def _rewrite(catalogue: Catalogue, number: int, writes: list[Write], faces: list[int]) -> None:
    catalogue.run("UPDATE corrections SET faces = ? WHERE id = ?", listed(faces), number)
    catalogue.run("DELETE FROM examples WHERE correction = ?", number)  # they list only a sample of a big group
    catalogue.run("DELETE FROM changes WHERE correction = ?", number)
    rows = [(number, write.field, listed(write.keys), write.old, write.new) for write in writes]
    catalogue.run_many("INSERT INTO changes VALUES (?, ?, ?, ?, ?)", rows)
