"""The two cases in which the journal's past is rewritten: a photo's pixels changed, or something was forgotten."""

from collections.abc import Callable, Set

from faceorg.geometry import Box
from faceorg.library.journal.fields import BOX, FIELDS, Kind, faces_in, people_in, photos_in
from faceorg.library.store.corrections import Write
from faceorg.library.store.store import Store


def convert_boxes(store: Store, face: int, convert: Callable[[Box], Box]) -> None:
    """Convert the boxes that undo and redo would give a face, after its photo was turned, resized or cropped."""
    for correction in store.corrections.of_kind("box"):
        if correction.faces == [face]:
            writes = store.corrections.writes(correction.id)
            sides = [write for write in writes if write.field in BOX]
            old, new = convert(Box(*(side.old for side in sides))), convert(Box(*(side.new for side in sides)))
            converted = [Write(side, [face], *values) for side, *values in zip(BOX, old, new, strict=True)]
            store.corrections.replace_writes(correction.id, converted + [w for w in writes if w.field not in BOX])


def prune(store: Store, faces: Set[int], people: Set[int], names: Set[str]) -> None:
    """Take faces, people and names out of the journal, so that the rest of it can still be undone.

    - A correction that involves one of the people or names is dropped. What it did to other faces becomes permanent,
      so those faces leave the corrections before it.
    - Any other correction only loses the faces. It is dropped once it has nothing left to do.
    - If a correction that is undone is affected, nothing can be redone.
    """
    corrections, settled = store.corrections, set(faces)
    journal = corrections.writes_to(list(FIELDS))
    for correction in reversed(corrections.all()):
        writes = journal.get(correction.id, [])
        dropped = any(_involves(write, people, names) for write in writes)
        left = [rest for write in writes if (rest := _without(write, settled)).keys]
        if not dropped and left == writes and settled.isdisjoint(correction.faces):
            continue
        if correction.undone:
            corrections.delete_undone()
        elif dropped or all(write.old == write.new for write in left):
            corrections.delete(correction.id)
            if dropped:
                settled.update(*map(faces_in, writes))
        else:
            corrections.set_faces(correction.id, [face for face in correction.faces if face not in settled])
            corrections.replace_writes(correction.id, left)
            store.examples.delete_of_correction(correction.id)  # they list only a sample of a big group
    store.examples.delete_with_faces(faces)


def prune_photos(store: Store, photos: Set[int]) -> None:
    """Take photos out of the journal. A correction is dropped once it has nothing left to do."""
    corrections = store.corrections
    for correction, writes in corrections.writes_to([n for n, f in FIELDS.items() if f.keys is Kind.PHOTO]).items():
        if any(not photos.isdisjoint(write.keys) for write in writes):
            rest = (
                w._replace(keys=sorted({*w.keys} - {*photos_in(w)}.intersection(photos)))
                for w in corrections.writes(correction)
            )
            if left := [write for write in rest if write.keys]:
                corrections.replace_writes(correction, left)
            else:
                corrections.delete(correction)


def _involves(write: Write, people: Set[int], names: Set[str]) -> bool:
    named = write.field in ("name", "name_refusal") and not names.isdisjoint((write.old, write.new))
    return named or not people.isdisjoint(people_in(write))


def _without(write: Write, faces: Set[int]) -> Write:
    return write._replace(keys=[face for face in write.keys if face not in faces]) if faces_in(write) else write
