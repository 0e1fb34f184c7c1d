"""The cost per face over time."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from faceorg.gui.screens.effort.wording import moment
from faceorg.gui.widgets.theme import colours
from faceorg.library.learning.effort import Stretch

_TOO_FEW = "Too few corrections to plot yet."


class Plot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.history: Sequence[Stretch] = ()
        self.setAccessibleName("Cost per face over time")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(110)

    def draw(self, history: Sequence[Stretch]) -> None:
        self.history = history
        values = ", ".join(f"{stretch.cost_per_face:.1f}" for stretch in history)
        self.setAccessibleDescription(values if len(history) > 1 else _TOO_FEW)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if len(self.history) < 2:
                painter.fillRect(self.rect(), QColor(colours().panel))
                painter.setPen(QColor(colours().muted))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, _TOO_FEW)
                return
            top = 2 * max(math.ceil(max(stretch.cost_per_face for stretch in self.history) / 2), 1)
            area = QRectF(self.rect()).adjusted(24, 10, -6, -self.fontMetrics().height() - 8)
            self._axes(painter, area, top)
            self._line(painter, area, top)

    def _axes(self, painter: QPainter, area: QRectF, top: int) -> None:
        align = Qt.AlignmentFlag
        for value in (0, top // 2, top):
            y = area.bottom() - area.height() * value / top
            painter.setPen(QColor(colours().line))
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
            painter.setPen(QColor(colours().muted))
            painter.drawText(QRectF(0, y - 10, area.left(), 20), align.AlignVCenter, str(value))
        below = QRectF(area.left(), area.bottom() + 6, area.width(), self.fontMetrics().height())
        painter.drawText(below, align.AlignLeft, moment(self.history[0].ended))
        painter.drawText(below, align.AlignRight, moment(self.history[-1].ended))

    def _line(self, painter: QPainter, area: QRectF, top: int) -> None:
        step = area.width() / (len(self.history) - 1)
        points = [
            QPointF(area.left() + step * place, area.bottom() - area.height() * stretch.cost_per_face / top)
            for place, stretch in enumerate(self.history)
        ]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(colours().accent), 2))
        painter.drawPolyline(points)
        painter.setBrush(QColor(colours().canvas))
        for point in points:
            painter.drawEllipse(point, 3, 3)
