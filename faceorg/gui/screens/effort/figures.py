"""The Effort screen's figures: a table of adds, removes and merges, and a plot of the cost per face over time."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from faceorg.grouping.cost import ADD, MERGE, REMOVE
from faceorg.gui.screens.effort.wording import duration, moment
from faceorg.gui.widgets.controls import column, label, row
from faceorg.gui.widgets.theme import colours
from faceorg.library.learning.effort import FEWEST_TIMED, IDLE
from faceorg.library.records import Effort, Stretch

_HEADS = ("", "Count", "Cost", "Time", "Time for one")
_RULE = (
    f"A correction’s time is shared equally among its operations. One made after a pause of over {IDLE} s is not timed."
)
_TOO_FEW = "Too few corrections to plot yet."


class OperationsTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        table = QGridLayout()
        table.setVerticalSpacing(6)
        self.cells = [[label() for _ in _HEADS] for _ in range(3)]
        for line, cells in enumerate([[label(head, "muted") for head in _HEADS], *self.cells]):
            for place, cell in enumerate(cells):
                table.addWidget(cell, line, place, Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft)
        self.ratio, self.note = label(role="heading"), label(role="muted", wrap=True)
        yours = column(label("Your add : remove : merge", "muted"), self.ratio, gap=2)
        papers = column(label("The paper’s", "muted"), label(f"{ADD} : {REMOVE} : {MERGE}", "heading"), gap=2)
        self.setLayout(
            column(label("Operations", "heading"), table, row(yours, papers, None, gap=40), self.note, gap=12)
        )

    def fill(self, effort: Effort) -> None:
        for cells, each in zip(self.cells, effort.operations, strict=True):
            mean = "–" if each.seconds_each is None else f"{each.seconds_each:.1f} s"
            texts = each.kind.title(), f"{each.count:,}", f"{each.cost:,}", duration(each.seconds), mean
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text)
        if ratio := effort.ratio:
            self.ratio.setText(" : ".join(f"{part:.{1 if part >= 0.1 else 2}f}".removesuffix(".0") for part in ratio))
            self.note.setText(_RULE)
        else:
            self.ratio.setText("Too little to measure")
            self.note.setText(f"Each kind needs {FEWEST_TIMED} timed corrections. {_RULE}")


class CostPlot(QWidget):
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
