"""Give the same face the same person in every copy of a photo.

- Faces are the same only if their photos are copies, their boxes are in one place, and their embeddings agree.
- A face that the user placed, or a file named, is never moved, nor put into a person who refuses it.
- A face is not put into someone who was born after its own photo's date.
- A face that got its person from a copy is marked `from_copy`, and follows when that copy is corrected.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from faceorg.arrays import Floats
from faceorg.geometry import Box, overlap
from faceorg.library.journal.edit import Edit
from faceorg.library.records import Certainty
from faceorg.library.store.duplicates import CopyRow
from faceorg.library.store.faces import FaceRow
from faceorg.library.store.store import Store

_SAME_FACE = 0.7  # the least cosine of one face in two copies
_SAME_PLACE = 0.5  # the least share of their union that its two boxes have in common
_SHARED_UP_TO = "names shared"  # the setting that holds `faces.last_change` as of the last sharing
_PLACING = ("person", "certainty")


def same_place(box: Box, photo: CopyRow, other_box: Box, other_photo: CopyRow) -> bool:
    one, two = (
        box.to_fractions(photo.width, photo.height),
        other_box.to_fractions(other_photo.width, other_photo.height),
    )
    return overlap(one, two).of_union > _SAME_PLACE


def share_correction(edit: Edit) -> None:
    """Extend a correction to the same faces in other copies, as part of the same undo step."""
    store = edit.store
    if not store.duplicates.any_sets():
        return
    if edit.kind != "merge":  # a merge moves faces without the user looking at each
        edit.set("from_copy", store.duplicates.named_from_copy(edit.faces), 0)
    acted = set(edit.faces)
    placed = {face for write in edit.writes if write.field in _PLACING for face in write.keys}
    before = {face: person for faces, person in reversed(edit.moves()) for face in faces}
    for twins in _twins(store, store.duplicates.photos_with(placed)):
        sources = [face for face in twins if face.id in placed]
        sources = [face for face in sources if face.id in acted] or sources
        if len({face.person for face in sources}) == 1:
            source = max(sources, key=lambda face: face.certainty)
            _follow(edit, source, [face for face in twins if face not in sources], before)


def share_after_scan(store: Store) -> None:
    """Share names with the copies that have just come, and the names that files have just given.

    Each write is added to the correction that placed the named face, if there is one, so that undo takes back both.
    """
    if not store.duplicates.any_sets() or store.setting(_SHARED_UP_TO) == store.faces.last_change():
        return
    with store.transaction():
        placed_by = None
        for twins in _twins(store, store.duplicates.photos_changed_since(store.setting(_SHARED_UP_TO, 0))):
            firm = [face for face in twins if face.person and face.certainty > Certainty.GUESSED]
            if len({face.person for face in firm}) != 1:
                continue
            edit, source = Edit(store, ""), max(firm, key=lambda face: face.certainty)
            _follow(edit, source, [face for face in twins if face != source], {})
            if edit.writes:
                placed_by = _last_corrections(store) if placed_by is None else placed_by
                if source.id in placed_by:
                    store.corrections.add_writes(placed_by[source.id], edit.writes)
                store.announce(edit.change)
        store.set_setting(_SHARED_UP_TO, store.faces.last_change())


def _last_corrections(store: Store) -> dict[int, int]:
    """Return, for each face, the latest correction in force that placed it."""
    writes = store.corrections.writes_to(list(_PLACING))
    return {face: row.id for row in store.corrections.in_force() for w in writes.get(row.id, []) for face in w.keys}


def _follow(edit: Edit, source: FaceRow, twins: list[FaceRow], before: Mapping[int, int | None]) -> None:
    """Make twins follow a face. `before` has the person that it had before this edit, if it was moved."""
    people, from_copy = edit.store.people, edit.store.duplicates.named_from_copy(twin.id for twin in twins)
    named = source.person is not None and source.certainty > Certainty.GUESSED
    for twin in twins:
        if twin.dismissed or (source.person and people.refuses(source.person, twin.id)):
            continue
        if source.person and edit.store.births.predates(twin.id, source.person):
            continue
        if twin.person == source.person:
            if named and twin.certainty < source.certainty:
                _place(edit, twin, source.person, source.certainty)
            continue
        left_behind = twin.person is not None and twin.person == before.get(source.id)
        unseen = twin.id in from_copy or twin.certainty < Certainty.CONFIRMED
        if named and (twin.certainty == Certainty.GUESSED or (left_behind and unseen)):
            _place(edit, twin, source.person, source.certainty)
        elif source.person is None and left_behind and unseen:
            _place(edit, twin, None, Certainty.GUESSED)
            edit.set("needs_grouping", [twin.id], 1)


def _place(edit: Edit, twin: FaceRow, person: int | None, certainty: int) -> None:
    edit.place([twin.id], person)
    edit.set("certainty", [twin.id], certainty)
    edit.set("from_copy", [twin.id], int(person is not None))
    if person is None and twin.person:
        edit.refuse([twin.id], twin.person)


def _twins(store: Store, photos: Iterable[int]) -> Iterator[list[FaceRow]]:
    """Yield each face that is in several copies of these photos, as its row in each."""
    for rows in store.duplicates.sets(photos):
        found: list[tuple[Box, CopyRow, Floats, list[FaceRow]]] = []
        for photo in sorted(rows, key=lambda row: -row.width):
            embeddings = store.embeddings.in_photo(photo.id)
            for face in store.faces.in_photo(photo.id):
                if not face.box or face.id not in embeddings:
                    continue
                vector = embeddings[face.id].vector / np.float32(np.linalg.norm(embeddings[face.id].vector) or 1)
                for box, first, known, twins in found:
                    same = same_place(box, first, face.box, photo) and known @ vector >= _SAME_FACE
                    if same and twins[-1].photo != photo.id:
                        twins.append(face)
                        break
                else:
                    found.append((face.box, photo, vector, [face]))
        yield from (twins for *_, twins in found if len(twins) > 1)
