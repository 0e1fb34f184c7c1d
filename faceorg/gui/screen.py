"""What the window asks of a screen. List a new one in `window.SCREENS`."""

from typing import ClassVar

from PySide6.QtWidgets import QFrame

from faceorg.gui.gateway import Gateway


class Screen(QFrame):
    """Built when first shown. Its focus proxy gets the keyboard whenever it is."""

    title: ClassVar[str]
    icon: ClassVar[str]

    def __init__(self, gateway: Gateway) -> None:
        super().__init__()
        self.gateway = gateway
        self.setAccessibleName(self.title)

    def place(self) -> object:
        """What is shown and selected, and how far it is scrolled. Undo hands it back to `return_to`."""
        return None

    def return_to(self, place: object) -> None:
        """Called after the undone change has been announced."""
