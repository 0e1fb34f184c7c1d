"""The strip of years beside the timeline, which stands in for its scroll bar."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from faceorg.gui.widgets import theme
from faceorg.gui.widgets.photo_grid import PhotoGrid

_INSET = 10
_TRACK = 14


class Scrubber(QWidget):
    """Click a year to go to it, or drag to scroll. `name_month` gives the month of the photo at a position."""

    year_picked = Signal(int)

    def __init__(self, grid: PhotoGrid, name_month: Callable[[int], str]) -> None:
        super().__init__()
        self._grid, self._bar, self._name_month = grid, grid.verticalScrollBar(), name_month
        self._years: dict[int, int] = {}
        self._hovered: int | None = None
        self.setAccessibleName("Years")
        self.setMouseTracking(True)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("Undated") + _TRACK)
        grid.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._bar.valueChanged.connect(self._repaint)
        self._bar.rangeChanged.connect(self._repaint)

    def show_years(self, years: dict[int, int]) -> None:
        """Show these years, each with the position of its first photo. Year 0 stands for the undated."""
        self._years = years
        self.update()

    def labels(self) -> dict[int, QRect]:
        """Return where the years are written. Crowded ones are left out, but never the last."""
        if not self._bar.maximum():
            return {}
        line, placed = self.fontMetrics().height() + 2, dict[int, QRect]()
        for number, (year, first) in enumerate(self._years.items(), 1):
            y = self._y_of(self._grid.rows.top_with_headings(first))
            area = QRect(0, y - line // 2, self.width() - _TRACK, line)
            if placed and area.intersects(placed[above := next(reversed(placed))]):
                if number < len(self._years):
                    continue
                del placed[above]
            placed[year] = area
        return placed

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._bar.maximum():
            return
        scheme, x = theme.colours(), self.width() - _TRACK / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPointSizeF(font.pointSizeF() * 0.85)
            painter.setFont(font)
            for year, area in self.labels().items():
                painter.setPen(QColor(scheme.accent if year == self._hovered else scheme.muted))
                right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
                painter.drawText(area, right, str(year or "Undated"))
            painter.fillRect(QRectF(x - 1, _INSET, 2, self.height() - 2 * _INSET), QColor(scheme.line))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(scheme.accent))
            painter.drawRoundedRect(QRectF(x - 3, self._y_of(self._bar.value()) - 9, 6, 18), 3, 3)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (year := self._year_under(event)) is None:
            self.mouseMoveEvent(event)
        else:
            self.year_picked.emit(year)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        share = min(max((event.position().y() - _INSET) / (self.height() - 2 * _INSET), 0), 1)
        offset, self._hovered = round(share * self._bar.maximum()), self._year_under(event)
        if event.buttons() & Qt.MouseButton.LeftButton:
            self._bar.setValue(offset)
        elif self._bar.maximum():
            rows = self._grid.rows
            first = rows.nearest(rows.row_at(offset), 0) if self._hovered is None else self._years[self._hovered]
            QToolTip.showText(event.globalPosition().toPoint(), self._name_month(first), self)
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        QApplication.sendEvent(self._bar, event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self.update()

    def _year_under(self, event: QMouseEvent) -> int | None:
        return next((year for year, area in self.labels().items() if area.contains(event.position().toPoint())), None)

    def _y_of(self, offset: int) -> int:
        return _INSET + round(min(offset / self._bar.maximum(), 1) * (self.height() - 2 * _INSET))

    def _repaint(self) -> None:
        self.update()
