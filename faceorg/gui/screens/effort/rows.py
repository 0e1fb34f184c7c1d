"""A list whose rows have a title, a badge and lines of detail."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from faceorg.gui.widgets.controls import tooltip
from faceorg.gui.widgets.theme import colours

Index = QModelIndex | QPersistentModelIndex
_PADDING = 8


class Row(NamedTuple):
    id: int
    title: str
    badge: str
    details: list[str]


class Rows(QListWidget):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setItemDelegate(_Painter(self))

    def chosen(self) -> Row | None:
        return self.rows[self.currentRow()] if 0 <= self.currentRow() < len(self.rows) else None

    def fill(self, rows: Sequence[Row]) -> None:
        """Show the rows. The same row stays chosen unless rows were added or removed."""
        chosen = self.chosen()
        stays = chosen and [row.id for row in rows] == [row.id for row in self.rows]
        current = self.currentRow() if stays else 0
        self.clear()
        self.rows = list(rows)
        for row in rows:
            item = QListWidgetItem("\n".join(filter(None, [row.title, row.badge, *row.details])), self)
            item.setToolTip(tooltip(item.text()))
        self.setCurrentRow(current)


class _Painter(QStyledItemDelegate):
    def __init__(self, view: Rows) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        lines = 1 + len(self._view.rows[index.row()].details)
        return QSize(1, lines * (self._view.fontMetrics().height() + 2) + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, scheme = self._view, colours()
        row, area = view.rows[index.row()], view.visualRect(index)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if index.row() == view.currentRow():
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(scheme.tint if view.hasFocus() else scheme.panel))
            painter.drawRoundedRect(area, 8, 8)
        line = area.adjusted(12, _PADDING, -12, 0)
        line.setHeight(view.fontMetrics().height() + 2)
        bold = QFont(view.font())
        bold.setWeight(QFont.Weight.DemiBold)
        painter.setFont(bold)
        painter.setPen(QColor(scheme.accent))
        painter.drawText(line, Qt.AlignmentFlag.AlignRight, row.badge)
        room = line.width() - painter.fontMetrics().horizontalAdvance(row.badge) - 12
        painter.setPen(QColor(scheme.text))
        painter.drawText(line, 0, painter.fontMetrics().elidedText(row.title, Qt.TextElideMode.ElideRight, room))
        painter.setFont(view.font())
        painter.setPen(QColor(scheme.muted))
        for text in row.details:
            line.translate(0, line.height())
            painter.drawText(line, 0, view.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width()))
        painter.restore()
