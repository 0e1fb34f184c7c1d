"""One photo, large."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from faceorg.gui.gateway import Gateway


class Viewer(QFrame):
    closed = Signal()

    def __init__(self, gateway: Gateway) -> None:
        super().__init__()

    def open(self, photo: int, photos: Sequence[int]) -> None:
        self.photo = photo
