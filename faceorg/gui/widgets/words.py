"""How the window words counts, names and corrections."""

import os

from faceorg.library.records import Correction, PersonSummary
from faceorg.text import counted


def name_of(person: PersonSummary) -> str:
    return person.name or f"Person {person.id}"


def describe_correction(correction: Correction) -> str:
    """Return a noun phrase for a correction, such as "removal of 2 faces", to follow "Undo" or "Redo"."""
    faces = counted(len(correction.faces), "face")
    worded = {
        "add": f"move of {faces}",
        "remove": f"removal of {faces}",
        "split": "new person",
        "rename": "naming",
        "refuse name": "refusal of a name",
        "answer": "answer",
        "dismiss": f"dismissal of {faces}",
        "steps": "applied steps",
        "hide": "hiding",
        "unhide": "unhiding",
        "undismiss": f"return of {faces}",
        "cover": "choice of cover",
        "confirm": f"confirmation of {faces}",
        "draw": "new box",
        "box": "change of box",
    }
    return worded.get(correction.kind, correction.kind.replace("_", " "))


def shown(path: str | os.PathLike[str]) -> str:
    """Return a path as text that can be displayed. Bytes that are not valid UTF-8 become replacement marks."""
    return os.fsencode(path).decode("utf-8", "replace")
