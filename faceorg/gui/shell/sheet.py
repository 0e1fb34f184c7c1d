"""The shortcut sheet. It is read from the actions, so it cannot fall behind them."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QBoxLayout, QDialog, QScrollArea, QWidget

from faceorg.gui.controls import action, button, column, label, row

Keys = dict[str, list[str]]
_MOVING = "Tab goes to the next control, and Space presses it. In a list, arrows move and Shift selects a run."


def keys_of(actions: Iterable[QAction]) -> Keys:
    """The keys of each command. Enter on the number pad is not told apart."""
    found: Keys = {}
    for each in actions:
        for shortcut in each.shortcuts():
            key = shortcut.toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")
            keys = found.setdefault(each.text().replace("&&", "&").partition("  (")[0].rstrip("…"), [])
            if key not in keys:
                keys.append(key)
    return found


class ShortcutSheet(QDialog):
    def __init__(self, window: QWidget, page: QWidget) -> None:
        super().__init__(window)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keyboard shortcuts")
        self.sections = {
            page.accessibleName() or "Here": keys_of(page.findChildren(QAction)),
            "Anywhere": keys_of(window.actions()),
        }
        content = QWidget()
        columns = row(gap=40, margins=(24, 20, 24, 8))
        for title, keys in self.sections.items():
            if keys:
                columns.addLayout(_section(title, keys), 1)
        content.setLayout(columns)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setAccessibleName("Keyboard shortcuts")
        scroller.setWidget(content)
        close = button(action(self, "Close", self.accept, "Return", "Enter", "?", "F1"), "primary")
        foot = row(label(_MOVING, "muted", wrap=True), close, gap=16, margins=(24, 8, 24, 16))
        foot.setStretch(0, 1)
        self.setLayout(column(scroller, foot))
        self.resize(max(content.sizeHint().width() + 24, 720), min(content.sizeHint().height() + 72, 600))
        scroller.setFocus()


def _section(title: str, keys: Keys) -> QBoxLayout:
    lines = [row(label(text), None, *(label(key, "key") for key in chords), gap=4) for text, chords in keys.items()]
    section = column(label(title, "heading"), *lines, None)
    section.insertSpacing(1, 8)
    return section
