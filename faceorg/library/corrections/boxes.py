"""Boxes that the user draws or fixes.

- A drawn face has no embedding, so it can neither attract other faces nor teach the agent.
- A fixed box keeps the embedding that its face had. No scan moves either kind.
- The journal cannot delete a row. So a drawn face starts as `UNDRAWN`, which undo makes it again.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from faceorg.errors import FaceorgError, InputError
from faceorg.library.corrections import people as corrections
from faceorg.library.journal.journal import Edit, Write
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Change, FaceId
from faceorg.library.store.database import AMONG, Catalogue, listed
from faceorg.library.store.paths import as_scanned

Box = tuple[float, float, float, float]

UNDRAWN = 2
"""A value of `faces.dismissed`. Unlike 1, it does not say that there is no face in that place."""
_SIDES = ("x", "y", "width", "height")
_ROUNDING = 1e-6  # pixels


def draw(edit: Edit, photo: int, box: Iterable[float], person: int | str | None) -> FaceId:
    [photo] = corrections.ids([photo], "photo")
    sql = "INSERT INTO faces (photo, x, y, width, height, drawn, fresh, dismissed) VALUES (?, ?, ?, ?, ?, 1, 0, ?)"
    face = FaceId(edit.catalogue.run(sql, photo, *_checked(edit.catalogue, photo, box), UNDRAWN))
    edit.set("dismissed", [face], 0)
    if isinstance(person, str):
        if corrections.tidy_name(person):
            corrections.rename(edit, corrections.split(edit, [face]), person)
    elif person is not None:
        corrections.add(edit, [face], person)
    edit.faces = [face]
    edit.change |= Change(boxes=frozenset(edit.faces))
    return face


def move(edit: Edit, face: int, box: Iterable[float]) -> None:
    [face] = corrections.ids([face], "face")
    sql = f"SELECT photo FROM faces WHERE id {AMONG} AND dismissed < ?"
    if (photo := edit.catalogue.value(sql, listed([face]), UNDRAWN)) is None:
        raise InputError(f"This library has no face {face}.")
    for side, value in zip(_SIDES, _checked(edit.catalogue, photo, box), strict=True):
        before = len(edit.writes)
        edit.set(side, [face], value)
        if len(edit.writes) == before:  # noted all the same, since `carry_over` needs the whole box
            edit.writes.append(Write(side, [face], value, value))
    if edit.change.boxes:
        edit.set("drawn", [face], 1)
        edit.faces.append(FaceId(face))


def carry_over(catalogue: Catalogue, face: int, convert: Callable[[Sequence[float]], Sequence[float]]) -> None:
    """A scan found the face's photo turned, resized or cropped. The boxes that undo and redo would restore follow."""
    sql = "SELECT id FROM corrections WHERE kind = 'box' AND faces = ?"
    for correction in catalogue.column(sql, listed([face])):
        sql = f"SELECT rowid, old, new FROM changes WHERE correction = ? AND field IN {_SIDES} ORDER BY rowid"
        rows, old, new = zip(*catalogue.rows(sql, correction), strict=True)
        values = zip(convert(old), convert(new), rows, strict=True)
        catalogue.run_many("UPDATE changes SET old = ?, new = ? WHERE rowid = ?", values)


def recut(library: OpenLibrary, faces: Iterable[int]) -> None:
    """Make their thumbnails again. One that cannot be made is left for the next scan, and is no error."""
    for face in faces:
        with suppress(FaceorgError):
            if jpeg := _portrait(library.store, face):
                library.thumbnails.store_faces([(face, jpeg)])
            else:
                library.thumbnails.discard_faces([face])


def _portrait(catalogue: Catalogue, face: int) -> bytes | None:
    from faceorg.library.scanning.reading import portraits  # brings in onnxruntime and Pillow

    sql = "SELECT path, size, modified, x, y, width, height FROM faces JOIN files USING (photo) WHERE id = ?"
    for path, size, modified, x, y, width, height in catalogue.rows(sql, face):
        with suppress(InputError, OSError, MemoryError):
            if as_scanned(path, size, modified):
                return portraits(path, [(x, y, width, height)])[0]
    return None


def _checked(catalogue: Catalogue, photo: int, box: Iterable[float]) -> Box:
    sql = f"SELECT width, height FROM photos WHERE id {AMONG} AND EXISTS (SELECT 1 FROM files WHERE photo = id)"
    if not (sizes := catalogue.rows(sql, listed([photo]))):
        raise InputError(f"This library has no file for photo {photo}, so no box can be put on it.")
    [(across, down)] = sizes
    x, y, width, height = _numbers(box)
    if min(width, height) < 1:
        raise InputError(f"A box must be at least a pixel each way, not {width:g} × {height:g}.")
    if min(x, y) < 0 or max(x + width - across, y + height - down) > _ROUNDING:
        where = f"{width:g} × {height:g} at ({x:g}, {y:g})"
        raise InputError(f"A box of {where} does not lie inside photo {photo}, which is {across} × {down}.")
    return x, y, width, height


def _numbers(box: Iterable[float]) -> list[float]:
    with suppress(TypeError, OverflowError):
        given = list(box)
        if len(given) == len(_SIDES) and all(map(math.isfinite, given)):
            return [float(number) for number in given]
    raise InputError(f"A box is four numbers: x, y, width and height. It cannot be {box!r}.")
