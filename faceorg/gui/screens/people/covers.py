"""A grid of people, each a cover face above a name."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.people.dragging import Dragging
from faceorg.gui.widgets import theme
from faceorg.gui.widgets.id_list import IdList
from faceorg.gui.widgets.words import counted, name_of

_WIDTH = 136
_COVER = 104
_TOP = 12


class CoverGrid(IdList):
    def __init__(self, backend: Backend) -> None:
        super().__init__("People", backend.face_pictures)
        self._backend = backend
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionRectVisible(True)
        self.dragging = Dragging(self, backend)

    def cell_size(self) -> QSize:
        """Stretched, so that the columns fill the width."""
        room = self.maximumViewportSize().width() - 2 * self.verticalScrollBar().sizeHint().width()
        return QSize(max(_WIDTH, room // max(1, room // _WIDTH)), _COVER + 2 * self.fontMetrics().height() + 3 * _TOP)

    def name_box(self, cell: QRect) -> QRect:
        return QRect(cell.x() + 8, cell.y() + _COVER + _TOP + 8, cell.width() - 16, self.fontMetrics().height())

    def describe(self, id: int) -> str:
        person = self._backend.people.get(id)
        return f"{name_of(person)}, {counted(person.count, 'face')}" if person else ""

    def startDrag(self, actions: Qt.DropAction) -> None:
        self.dragging.start()

    def paint_cell(self, painter: QPainter, cell: QRect, id: int, state: QStyle.StateFlag) -> None:
        if (person := self._backend.people.get(id)) is None:
            return
        scheme, box, font = theme.colours(), self.name_box(cell), QFont(self.font())
        self._paint_card(painter, cell, state, aimed=id == self.dragging.target)
        cover = QRectF(cell.x() + (cell.width() - _COVER) // 2, cell.y() + _TOP, _COVER, _COVER)
        self.paint_picture(painter, cover, person.cover, _COVER / 2)
        below = "Drop to merge" if id == self.dragging.target else counted(person.count, "face")
        painter.setFont(font)
        painter.setPen(QColor(scheme.muted))
        painter.drawText(box.translated(0, box.height()), Qt.AlignmentFlag.AlignCenter, below)
        font.setWeight(QFont.Weight.DemiBold if person.name else QFont.Weight.Normal)
        painter.setFont(font)
        painter.setPen(QColor(scheme.text if person.name else scheme.muted))
        title = painter.fontMetrics().elidedText(name_of(person), Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, title)

    def _paint_card(self, painter: QPainter, cell: QRect, state: QStyle.StateFlag, *, aimed: bool) -> None:
        scheme = theme.colours()
        selected = aimed or state & QStyle.StateFlag.State_Selected
        ringed = aimed or state & QStyle.StateFlag.State_HasFocus
        if selected or ringed or state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(QPen(QColor(scheme.accent), 1 + aimed) if ringed else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(scheme.tint if selected else scheme.hover))
            painter.drawRoundedRect(QRectF(cell).adjusted(2.5, 2.5, -2.5, -2.5), 12, 12)
