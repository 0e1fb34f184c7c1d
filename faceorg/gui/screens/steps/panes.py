"""The panes of the Steps screen: the two groups with the decision, the evidence, and a plot of the groups."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QFrame, QHeaderView, QListView, QTreeWidget, QTreeWidgetItem, QWidget

from faceorg.arrays import Ints
from faceorg.grouping.episode.stepping import UNSURE
from faceorg.grouping.features.explain import Features, explain
from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.steps.driver import Pair
from faceorg.gui.widgets import theme
from faceorg.gui.widgets.controls import column, label, row, tooltip
from faceorg.gui.widgets.face_grid import FaceGrid
from faceorg.text import counted

_VERY_SURE = 3 * UNSURE
_MOST_SHOWN = 500  # laying out more would slow playing
_MARKS = {1: "+", 0: "·", -1: "−"}
_MOST_REASONS = 8
_Align = Qt.AlignmentFlag


class PairPane(QWidget):
    def __init__(self, backend: Backend, *buttons: QWidget) -> None:
        super().__init__()
        self.grids = [FaceGrid(backend, name) for name in ("Left group", "Right group")]
        self._sizes = [label(role="muted") for _ in self.grids]
        self.verdict, self.confidence = label(role="title"), label(role="heading")
        self.detail = label(role="muted", wrap=True)
        for each in (self.verdict, self.confidence, self.detail):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = QWidget()
        middle.setFixedWidth(250)
        for choice in buttons:
            choice.setFixedWidth(200)
        choices = column(*(row(None, each, None) for each in buttons), gap=6, margins=(0, 8, 0, 0))
        middle.setLayout(column(None, self.verdict, self.confidence, self.detail, choices, None, gap=6))
        for grid, size in zip(self.grids, self._sizes, strict=True):
            grid.setSelectionMode(QListView.SelectionMode.NoSelection)
            size.setIndent(6)
        self.grids[0].setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # the best faces of both meet in the middle
        self._sizes[0].setAlignment(Qt.AlignmentFlag.AlignRight)
        left, right = (column(size, grid, gap=2) for size, grid in zip(self._sizes, self.grids, strict=True))
        self.setLayout(row(left, middle, right, gap=12))

    def show_pair(self, pair: Pair) -> None:
        margin = abs(pair.offer.margin)
        self.verdict.setText("Merge" if pair.offer.merge else "Keep apart")
        self.confidence.setText("Unsure" if margin < UNSURE else "Fairly sure" if margin < _VERY_SURE else "Very sure")
        self.detail.setText(f"Chance of one person: {_percent(pair.chance)}\nA merge needs {_percent(pair.needed)}")
        self._show_faces(pair.smaller, pair.larger)

    def show_message(self, title: str, detail: str = "") -> None:
        self.verdict.setText(title)
        self.confidence.clear()
        self.detail.setText(detail)
        self._show_faces([], [])

    def _show_faces(self, *groups: list[int]) -> None:
        for grid, size, faces in zip(self.grids, self._sizes, groups, strict=True):
            shown = f", the best {_MOST_SHOWN} shown" if len(faces) > _MOST_SHOWN else ""
            size.setText(f"{grid.accessibleName()}: {counted(len(faces), 'face')}{shown}" if faces else "")
            grid.set_side(170 if len(faces) <= 2 else 104 if len(faces) <= 6 else 72)
            grid.show_ids(faces[:_MOST_SHOWN], keep_place=False)


def _percent(chance: float) -> str:
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"


class Evidence(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.reasons = [label(wrap=True) for _ in range(_MOST_REASONS)]
        self._marks = [label() for _ in self.reasons]
        for mark in self._marks:
            mark.setFixedWidth(14)
            mark.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
        self.table = table = QTreeWidget()
        table.setAccessibleName("Features")
        table.setColumnCount(2)
        table.setHeaderHidden(True)
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setFrameShape(QFrame.Shape.NoFrame)
        table.header().setStretchLastSection(False)
        table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.setColumnWidth(1, self.fontMetrics().horizontalAdvance("−000.00"))
        lines = (row(mark, line, gap=6) for mark, line in zip(self._marks, self.reasons, strict=True))
        layout = row(
            column(label("Evidence", "heading"), *lines, None, gap=6),
            column(label("Features", "heading"), table, gap=6),
            gap=20,
        )
        layout.setStretch(0, 6)
        layout.setStretch(1, 5)
        self.setLayout(layout)

    def show_features(self, features: Features) -> None:
        """Show the reasons and the table of features. The features behind the reasons come first, in the same order."""
        reasons = explain(features) if features else []
        for place, (mark, line) in enumerate(zip(self._marks, self.reasons, strict=True)):
            mark.setText(_MARKS[reasons[place].lean] if place < len(reasons) else "")
            line.setText(reasons[place].words if place < len(reasons) else "")
        names = list(dict.fromkeys([*(reason.feature for reason in reasons), *features]))
        if self.table.topLevelItemCount() != len(names):
            self.table.clear()
            self.table.addTopLevelItems([QTreeWidgetItem() for _ in names])
        font = self.font()
        for place, name in enumerate(names):
            item = self.table.topLevelItem(place)
            assert item
            font.setBold(place < len(reasons))
            shown = name.replace("smaller", "left").replace("larger", "right").replace("likeness", "similarity")
            item.setText(0, shown)
            item.setToolTip(0, tooltip(shown))
            item.setText(1, f"{features[name]:.2f}")
            item.setFont(1, font)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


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
