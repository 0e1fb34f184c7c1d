"""Naming a face from inside its photo."""

from faceorg.errors import InputError
from faceorg.library.browsing.browse import Browser
from faceorg.library.corrections import people as corrections
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Certainty


def name_group(library: OpenLibrary, face: int, who: int | str) -> None:
    """Merge the face's group into a person, or name it. The same step confirms the face, which the user has seen."""
    with library.journal.edit("rename" if isinstance(who, str) else "merge") as edit:
        group = Browser(library.store).person_of(face)
        if group is None:
            raise InputError(f"Face {face} has left its group. Name it again.")
        if isinstance(who, str):
            corrections.rename(edit, group, who)
        else:
            corrections.merge(edit, [who, group])
        edit.hold([face], Certainty.CONFIRMED)
