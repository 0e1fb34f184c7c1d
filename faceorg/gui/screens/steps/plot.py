"""The number of groups, step by step."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from faceorg.arrays import Ints
from faceorg.gui.widgets import theme

_Align = Qt.AlignmentFlag


class CountPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.counts: Ints = np.empty(0, np.int64)
        self.setAccessibleName("Groups at each step")
        self.setMinimumSize(180, 100)

    def show_counts(self, counts: Ints) -> None:
        self.counts = counts
        self.setAccessibleDescription(f"From {counts[0]} groups to {counts[-1]} in {len(counts) - 1} steps")
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not len(self.counts):
            return
        scheme, metrics, top = theme.colours(), self.fontMetrics(), int(self.counts.max())
        span = max(len(self.counts) - 1, top)  # the axis holds still for most of a run
        line = metrics.height()
        area = QRectF(self.rect()).adjusted(metrics.horizontalAdvance(f"{top:,}") + 8, line / 2, -6, -line - 4)
        steps = np.unique(np.linspace(0, len(self.counts) - 1, self.width()).round().astype(int))
        xs, ys = area.left() + area.width() * steps / span, area.bottom() - area.height() * self.counts[steps] / top
        points = [QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(scheme.tint))
            painter.drawPolygon(QPolygonF([area.bottomLeft(), *points, QPointF(points[-1].x(), area.bottom())]))
            self._paint_axes(painter, area, top, span)
            painter.setPen(QPen(QColor(scheme.accent), 2))
            painter.setBrush(QColor(scheme.accent))
            painter.drawPolyline(QPolygonF(points))
            painter.drawEllipse(points[-1], 3, 3)

    def _paint_axes(self, painter: QPainter, area: QRectF, top: int, span: int) -> None:
        scheme, line = theme.colours(), self.fontMetrics().height()
        for count in {0, top // 2, top}:
            y = area.bottom() - area.height() * count / top
            painter.setPen(QColor(scheme.line))
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
            painter.setPen(QColor(scheme.muted))
            painter.drawText(QRectF(0, y - line / 2, area.left() - 6, line), _Align.AlignRight, f"{count:,}")
        below = QRectF(area.left(), area.bottom() + 4, area.width(), line)
        for text, where in (("0", _Align.AlignLeft), ("steps", _Align.AlignHCenter), (f"{span:,}", _Align.AlignRight)):
            painter.drawText(below, where, text)
