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
        "follow": f"answer on {faces} that could follow",
        "unmerge": "parting of a merge",
        "born": "birth date",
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
        "favourite": "addition to favourites",
        "unfavourite": "removal from favourites",
        "keep copies": "hiding of copies",
        "not duplicates": "separation of copies",
        "rate": "rating",
        "hide photos": "hiding of photos",
        "unhide photos": "return of hidden photos",
        "date": "change of date",
        "shift dates": "shift of dates",
        "create album": "new album",
        "add to album": "addition to an album",
        "remove from album": "removal from an album",
        "order album": "reordering of an album",
        "album cover": "choice of an album's cover",
        "rename album": "renaming of an album",
        "delete album": "deletion of an album",
    }
    return worded.get(correction.kind, correction.kind.replace("_", " "))


def shown(path: str | os.PathLike[str]) -> str:
    """Return a path as text that can be displayed. Bytes that are not valid UTF-8 become replacement marks."""
    return os.fsencode(path).decode("utf-8", "replace")
