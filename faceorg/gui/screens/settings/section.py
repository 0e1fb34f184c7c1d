"""The parts that each section of the settings is made of."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLayout, QListWidget, QWidget

from faceorg.gui.widgets.controls import column, label
from faceorg.gui.widgets.words import shown


class Section(QFrame):
    def lay_out(self, title: str, about: str, *parts: QWidget | QLayout) -> None:
        self.setAccessibleName(title)
        self.setLayout(column(label(title, "heading"), label(about, "muted", wrap=True), *parts, gap=8))


class PathList(QListWidget):
    """Keeps each entry as it was given, since a path need not be valid text."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.entries: list[str] = []
        self.setAccessibleName(name)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(60)

    @property
    def chosen(self) -> str | None:
        return self.entries[self.currentRow()] if 0 <= self.currentRow() < len(self.entries) else None

    def fill(self, entries: Sequence[str]) -> None:
        if list(entries) != self.entries:
            current, self.entries = self.currentRow(), list(entries)
            self.clear()
            self.addItems([shown(entry) for entry in entries])
            self.setCurrentRow(min(max(current, 0), len(entries) - 1))
