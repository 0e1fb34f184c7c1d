"""A list view whose photos lie in justified rows: where each is, and how the keys and the mouse move among them."""

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QModelIndex, QPoint, QRect, Qt
from PySide6.QtGui import QAccessible, QMouseEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QListView

from faceorg.gui.backend.pictures import Pictures
from faceorg.gui.widgets.id_list import IdList, Index
from faceorg.gui.widgets.justified_rows import MARGIN, Heading, JustifiedRows

_FOOT = 56  # pixels at the bottom that the bar of commands may cover
_Move = QListView.CursorAction
_Flag = QItemSelectionModel.SelectionFlag


class PhotoRows(IdList):
    """A subclass defines `lay_out` and paints. It sets what `lay_out` needs before it calls this constructor."""

    def __init__(self, name: str, pictures: Pictures) -> None:
        self.rows = self.lay_out(0)
        self.pointer: QPoint | None = None
        """Where the mouse is in the viewport."""
        self._laid_out_width = 0
        self._column: tuple[int, int] | None = None  # the photo that ↑ or ↓ reached, and the x that they aim for
        self._heading_pressed = False
        super().__init__(name, pictures)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)  # or it would change the layout

    def lay_out(self, width: int) -> JustifiedRows:
        raise NotImplementedError

    def in_view(self) -> list[int]:
        """Return the positions of the photos in view."""
        top = self.verticalOffset()
        rows = self.rows.rows_between(top + MARGIN, top + self.viewport().height())
        return [photo for row in rows for photo in self.rows.areas(row)]

    def heading_at(self, point: QPoint) -> Heading | None:
        point = self.in_rows(point)
        headings = self.rows.headings(self.rows.row_at(point.y())) if self.ids else ()
        return next((heading for heading in headings if heading.area.contains(point)), None)

    def lay_out_again(self) -> None:
        """Lay the same photos out, keeping the current one in place if it is in view, and otherwise the first."""
        seen, current = self.in_view() if self.verticalOffset() else [], self.currentIndex().row()
        anchor = self.model().index(current if current in seen else seen[0], 0) if seen else QModelIndex()
        y = self.visualRect(anchor).top()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(self.verticalOffset() + self.visualRect(anchor).top() - y)

    def doItemsLayout(self) -> None:
        if QAccessible.isActive():
            super().doItemsLayout()  # screen readers are told of rows through the list's own layout
        self._laid_out_width = self.viewport().width()
        self.rows = self.lay_out(self._laid_out_width)
        super(QListView, self).doItemsLayout()

    def updateGeometries(self) -> None:
        bar, height = self.verticalScrollBar(), self.viewport().height()
        bar.setPageStep(height)
        bar.setSingleStep(40)
        bar.setRange(0, max(0, self.rows.height + _FOOT - height))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.viewport().width() != self._laid_out_width:
            self.lay_out_again()
        self.updateGeometries()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self.viewport().update()

    def verticalOffset(self) -> int:
        return self.verticalScrollBar().value()

    def visualRect(self, index: Index) -> QRect:
        if not 0 <= index.row() < self.rows.photos:
            return QRect()
        return self.rows.area(index.row()).translated(0, -self.verticalOffset())

    def visualRegionForSelection(self, selection: QItemSelection) -> QRegion:
        return QRegion(self.viewport().rect())

    def indexAt(self, point: QPoint) -> QModelIndex:
        if not self.rows.photos:
            return QModelIndex()
        index = self.model().index(self.rows.photo_near(self.in_rows(point)), 0)
        return index if self.visualRect(index).contains(point) else QModelIndex()

    def scrollTo(self, index: Index, hint: QListView.ScrollHint = QListView.ScrollHint.EnsureVisible) -> None:
        if (area := self.visualRect(index)).isNull():
            return
        top, now = self.rows.top_with_headings(index.row()), self.verticalOffset()
        if hint == QListView.ScrollHint.PositionAtTop or area.top() < 0:
            self.verticalScrollBar().setValue(top)
        elif (below := area.bottom() + _FOOT - self.viewport().height()) > 0:
            self.verticalScrollBar().setValue(min(top, now + below))

    def moveCursor(self, move: QListView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        photo, last = self.currentIndex().row(), len(self.ids) - 1
        if photo < 0:
            return self.model().index(last if move == _Move.MoveEnd else 0, 0)
        along = {_Move.MoveHome: 0, _Move.MoveEnd: last, _Move.MoveLeft: photo - 1, _Move.MovePrevious: photo - 1}
        along |= {_Move.MoveRight: photo + 1, _Move.MoveNext: photo + 1}
        if move in along:
            self._column = None
            return self.model().index(min(max(along[move], 0), last), 0)
        area, sign = self.rows.area(photo), -1 if move in (_Move.MoveUp, _Move.MovePageUp) else 1
        if move in (_Move.MoveUp, _Move.MoveDown):
            row = min(max(self.rows.row_of(photo) + sign, 0), self.rows.count - 1)
        else:
            row = self.rows.row_at(area.center().y() + sign * self.viewport().height())
        x = self._column[1] if self._column and self._column[0] == photo else area.center().x()
        self._column = self.rows.nearest(row, x), x
        return self.model().index(self._column[0], 0)

    def setSelection(self, rect: QRect, command: QItemSelectionModel.SelectionFlag) -> None:
        """Select the run of photos, in reading order, from one corner of the rectangle to the other."""
        selection = QItemSelection()
        on_blank = rect.width() == rect.height() == 1 and not self.indexAt(rect.topLeft()).isValid()
        if self.ids and not on_blank:
            ends = sorted(self.rows.photo_near(self.in_rows(end)) for end in (rect.topLeft(), rect.bottomRight()))
            selection.select(*(self.model().index(end, 0) for end in ends))
        self.selectionModel().select(selection, command)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Select the photos under a heading that is clicked. With Ctrl or Shift, add them to the selection."""
        heading = self.heading_at(event.position().toPoint())
        self._heading_pressed = heading is not None
        if heading is None:
            super().mousePressEvent(event)
            return
        first, last = (self.model().index(heading.photos[end], 0) for end in (0, -1))
        self.selectionModel().setCurrentIndex(first, _Flag.NoUpdate)
        self.selectionModel().select(
            QItemSelection(first, last), _Flag.Select if event.modifiers() else _Flag.ClearAndSelect
        )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        before, self.pointer = self.pointer and self.heading_at(self.pointer), event.position().toPoint()
        if (heading := self.heading_at(self.pointer)) != before:
            self.viewport().update()
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if heading else Qt.CursorShape.ArrowCursor)
        if not self._heading_pressed:
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if not self._heading_pressed:
            super().mouseReleaseEvent(event)
        self._heading_pressed = False

    def leaveEvent(self, event: QEvent) -> None:
        self.pointer = None
        self.viewport().update()

    def in_rows(self, point: QPoint) -> QPoint:
        """Return a point of the viewport in the coordinates of `rows`."""
        return point + QPoint(0, self.verticalOffset())
