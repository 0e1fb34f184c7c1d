"""The rows of `faceorg export faces`."""

from pathlib import Path

from faceorg.exchange.face_table import write_face_table
from faceorg.library.browsing.browse import Browser
from faceorg.library.records import Face
from faceorg.library.store.database import Catalogue


def export_faces(catalogue: Catalogue, path: Path) -> int:
    browser = Browser(catalogue)
    with catalogue.transaction(write=False):
        faces, names = browser.faces(), {person.id: person.name for person in browser.summaries()}
    write_face_table(path, (_row(face, names[face.person] if face.person else None) for face in faces))
    return len(faces)


def _row(face: Face, name: str | None) -> tuple[object, ...]:
    box = [round(side) for side in face.box] if face.box else [None] * 4
    return face.id, face.path, *box, face.person, name, int(face.confirmed)
