"""Corrections to how people are shown. They cost nothing, and move no face."""

from collections.abc import Iterable

from faceorg.errors import InputError
from faceorg.library.corrections.people import _owners, _people
from faceorg.library.journal.journal import Edit


def hide(edit: Edit, people: Iterable[int], hidden: bool) -> None:
    edit.set("hidden", _people(edit, people), int(bool(hidden)))


def set_cover(edit: Edit, face: int) -> None:
    [(cover, person)] = _owners(edit, [face]).items()
    if person is None:
        raise InputError(f"Face {cover} belongs to nobody, so it cannot be a cover.")
    edit.faces.append(cover)
    edit.set("cover", [person], cover)


def restore(edit: Edit, faces: Iterable[int]) -> None:
    """Take back "not a face". They are on their own until the agent looks again."""
    owners = _owners(edit, faces)
    loose = [face for face, owner in owners.items() if owner is None]
    edit.faces += loose
    edit.set("dismissed", loose, 0)
    if edit.writes:
        edit.set("fresh", loose, 1)
