"""Corrections to how people are shown. They cost nothing, and move no face."""

from collections.abc import Iterable

from faceorg.errors import InputError
from faceorg.library.corrections.people import _owners, _people
from faceorg.library.journal.journal import Step


def hide(step: Step, people: Iterable[int], hidden: bool) -> None:
    step.set("hidden", _people(step, people), int(bool(hidden)))


def set_cover(step: Step, face: int) -> None:
    [(cover, person)] = _owners(step, [face]).items()
    if person is None:
        raise InputError(f"Face {cover} belongs to nobody, so it cannot be a cover.")
    step.faces.append(cover)
    step.set("cover", [person], cover)


def restore(step: Step, faces: Iterable[int]) -> None:
    """Take back "not a face". They are on their own until the agent looks again."""
    owners = _owners(step, faces)
    loose = [face for face, owner in owners.items() if owner is None]
    step.faces += loose
    step.set("dismissed", loose, 0)
    if step.writes:
        step.set("fresh", loose, 1)
