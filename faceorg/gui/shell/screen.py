"""What the window asks of a screen. List a new one in `window.SCREENS`."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import ClassVar

from PySide6.QtWidgets import QFrame

from faceorg.gui.backend.backend import Backend


class Screen(QFrame):
    """Built when first shown. Its focus proxy gets the keyboard whenever it is."""

    title: ClassVar[str]
    icon: ClassVar[str]
    needs_faces: ClassVar[bool] = True

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self.backend = backend
        self.setAccessibleName(self.title)

    def unsaved(self) -> str:
        """A sentence on what closing the window would lose, if anything."""
        return ""

    def place(self) -> object:
        """What is shown and selected, and how far it is scrolled. Undo hands it back to `return_to`."""
        return None

    def return_to(self, place: object) -> None:
        """Called after the undone change has been announced."""


@dataclass(frozen=True)
class ScreenEntry:
    """Stands for a screen's class, so that its modules are not imported until it is shown."""

    title: str
    icon: str
    needs_faces: bool = True

    def __call__(self, backend: Backend) -> Screen:
        screen: Screen = resolve_name(f"faceorg.gui.screens.{self.title.lower()}.screen:{self.title}Screen")(backend)
        return screen
