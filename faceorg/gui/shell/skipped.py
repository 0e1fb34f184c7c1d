"""The list of what a scan left out."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from faceorg.gui.widgets.controls import action, button, column, label, row
from faceorg.gui.widgets.words import counted, shown
from faceorg.library.scanning.scan import Skipped


def left_out(videos: int, placeholders: int) -> list[str]:
    """Sentences."""
    cloud = f"Left out {counted(placeholders, 'photo')} held only in the cloud."
    return [f"Left out {counted(videos, 'video')}."] * bool(videos) + [cloud] * bool(placeholders)


def show_skipped(parent: QWidget, skipped: Sequence[Skipped], also: Sequence[str]) -> None:
    dialog = QDialog(parent.window())
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Skipped files")
    files = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    files.setAccessibleName("Skipped files, with reasons")
    files.setPlainText("\n\n".join(f"{shown(file.path)}\n    {shown(file.reason)}" for file in skipped))
    heading = label(f"Skipped {counted(len(skipped), 'file')}", "heading")
    advice = label(" ".join([*also, "Mend or replace a file, and Rescan reads it."]), "muted", wrap=True)
    close = button(action(dialog, "Close", dialog.accept, "Return"), "primary")
    dialog.setLayout(column(heading, files, advice, row(None, close), gap=12, margins=(16, 16, 16, 16)))
    dialog.resize(680, 400)
    dialog.open()
