"""Undo, redo and export from inside a text field, which would otherwise keep those keys to itself."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

EXPORT_KEY = "Ctrl+E"  # on Linux, a field takes it for "end of line"


class WindowKeys(QObject):
    """A field gets undo and redo only while it has typing for them. Covers every field that takes the focus."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        app = QApplication.instance()
        assert isinstance(app, QApplication)
        app.focusChanged.connect(self._watch)

    def _watch(self, _old: QWidget | None, new: QWidget | None) -> None:
        if isinstance(new, QLineEdit) and new.window() is self.parent():
            new.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and isinstance(watched, QLineEdit) and _is_for_window(event, watched):
            event.ignore()
            return True
        return False


def _is_for_window(key: QKeyEvent, field: QLineEdit) -> bool:
    if QKeySequence(key.keyCombination()) == QKeySequence(EXPORT_KEY):
        return True
    if key.matches(QKeySequence.StandardKey.Undo):
        return not (field.text() and field.isModified())
    return key.matches(QKeySequence.StandardKey.Redo) and not field.isRedoAvailable()
