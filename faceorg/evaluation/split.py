"""Keep the people who are trained on apart from the people who are scored.

Each face set numbers its own people, so two are known to be one only if they share an identical embedding.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from faceorg.arrays import Bools
from faceorg.errors import InputError
from faceorg.exchange.datasets.labelled import Labelled
from faceorg.grouping.face_set import FaceSet
from faceorg.learning.bank import RUINED, Bank

_LEAST_PEOPLE = 4


class Split(NamedTuple):
    bank: Bank
    scored: list[tuple[str, FaceSet]]


def split(scored: Sequence[Labelled], training: Sequence[Labelled]) -> Split:
    """Return a bank of `training` without the people who are scored, and the face sets to score.

    With no `training`, half of the scored people form the bank instead.
    """
    _require_one_network([*scored, *training])
    for part in scored:
        if (part.face_set.person < 0).all():
            raise InputError(f"no face of the album {part.name} has a 'person'")
    bank = Bank.pooled([(part.face_set, part.arrays) for part in training or scored])
    if training:
        face_sets = [(part.name, part.face_set) for part in scored]
        bank = bank[_unseen(bank.face_set, _faces(*(part.face_set for part in scored)))]
    else:
        bank = bank[bank.folds(2) == 0]
        seen = _faces(bank.face_set)
        face_sets = [(part.name, part.face_set[_unseen(part.face_set, seen)]) for part in scored]
    if (count := people_to_learn_from(bank)) < _LEAST_PEOPLE:
        raise InputError(
            f"training needs at least {_LEAST_PEOPLE} people who have several faces and are not scored, "
            f"and there are {count}"
        )
    face_sets = [(name, face_set) for name, face_set in face_sets if (face_set.person >= 0).any()]
    if not face_sets:
        raise InputError("nobody is left to score once the people for training are set aside")
    return Split(bank, face_sets)


def people_to_learn_from(bank: Bank) -> int:
    person = bank.face_set.person[(bank.face_set.person >= 0) & (bank.damage < RUINED)]
    return int((np.unique(person, return_counts=True)[1] > 1).sum())


def _require_one_network(parts: Sequence[Labelled]) -> None:
    names = {part.face_set.model for part in parts} - {""}
    sizes = {part.face_set.embedding.shape[1] for part in parts}
    if len(names) > 1:
        raise InputError(f"the embeddings come from different networks: {', '.join(sorted(names))}")
    if len(sizes) > 1:
        raise InputError(f"the embeddings differ in their dimensions: {', '.join(map(str, sorted(sizes)))}")


def _faces(*face_sets: FaceSet) -> set[bytes]:
    return {face.tobytes() for face_set in face_sets for face in face_set.embedding}


def _unseen(face_set: FaceSet, seen: set[bytes]) -> Bools:
    """Return which rows are not among the faces `seen`, and belong to a person who has no face there."""
    shared = np.array([face.tobytes() in seen for face in face_set.embedding], bool)
    unseen: Bools = ~shared & ~np.isin(face_set.person, face_set.person[shared & (face_set.person >= 0)])
    return unseen
