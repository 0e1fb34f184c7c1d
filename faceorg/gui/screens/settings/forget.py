"""Asking before a person or a folder is forgotten for good, and doing it in the background."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from faceorg.gui.backend.backend import Gateway
from faceorg.gui.widgets.asking import Question
from faceorg.gui.widgets.words import counted, name_of, shown
from faceorg.library.library import Library
from faceorg.library.maintenance import forgetting
from faceorg.library.maintenance.forgetting import Forgotten
from faceorg.library.records import PersonSummary

_FOR_GOOD = (
    "This cannot be undone. It also deletes the library's backups and what the agent has learned, "
    "which it learns again from your other corrections.\n\nYour photos and their sidecars are not touched."
)


def confirm_forget_person(parent: QWidget, gateway: Gateway, person: int | PersonSummary) -> None:
    """Returns at once. If the user agrees, `gateway.reloaded` follows."""
    who = person if isinstance(person, PersonSummary) else gateway.people[person]
    text = f"Their name, their {counted(who.count, 'face')} and your corrections to them leave the library."
    _ask(parent, gateway, name_of(who), text, lambda library: forgetting.forget_person(library, who.id))


def confirm_forget_folder(parent: QWidget, gateway: Gateway, folder: Path) -> None:
    text = f"The photos in {shown(folder)} leave the library, with their faces and your corrections to them."
    _ask(parent, gateway, shown(folder.name or folder), text, lambda library: forgetting.forget_folder(library, folder))


def confirm_forget_missing(parent: QWidget, gateway: Gateway) -> None:
    text = "The library keeps the faces of deleted and excluded photos, in case they come back. This deletes them."
    _ask(parent, gateway, "the missing photos", text, forgetting.forget_missing)


def _ask(parent: QWidget, gateway: Gateway, what: str, text: str, forget: Callable[[Library], Forgotten]) -> None:
    def start() -> None:
        gateway.said.emit("Forgetting…")
        gateway.run("forget", lambda library, _: forget(library), done, stopped=stopped)

    def done(gone: Forgotten) -> None:
        photos = f" and {counted(gone.photos, 'photo')}" if gone.photos else ""
        gateway.said.emit(f"Forgot {counted(gone.faces, 'face')}{photos}.")
        gateway.reload()

    def stopped() -> None:
        gateway.said.emit("")
        gateway.reload()

    Question(parent, f"Forget {what} for good?", f"{text}\n\n{_FOR_GOOD}", "Forget for good", start).open()
