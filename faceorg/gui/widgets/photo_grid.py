"""A grid of photos, for any screen."""

from PySide6.QtCore import QPoint, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QShowEvent
from PySide6.QtWidgets import QListView, QStyle

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets import theme, words
from faceorg.gui.widgets.controls import action
from faceorg.gui.widgets.file_manager import show_photo
from faceorg.gui.widgets.id_list import IdList
from faceorg.library.browsing import timeline

_MARGIN = 4


class PhotoGrid(IdList):
    """A grid of photo thumbnails. Enter or a double click opens the viewer."""

    def __init__(self, backend: Backend, name: str = "Photos", side: int = 150) -> None:
        self._side = side
        super().__init__(name, backend.photo_pictures)
        self._backend = backend
        self._opened: int | None = None
        self._viewed: int | None = None
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.view = action(self, "Open photo", self._open, "Return", "Enter")
        self.reveal = action(self, "Show in file manager", self._reveal, "Ctrl+R")
        self.doubleClicked.connect(self._open)
        backend.photo_viewed.connect(self._note_viewed)

    def set_side(self, side: int) -> None:
        self._side = side
        self.show_ids(self.ids)

    def top_row(self) -> int:
        """Return the row of the first photo that is at least half in view."""
        return max(0, self.indexAt(QPoint(_MARGIN, self.cell_size().height() // 2)).row())

    def cell_size(self) -> QSize:
        """Return a size near the side asked for, stretched so that the columns fill the width."""
        room = self.maximumViewportSize().width() - 2 * self.verticalScrollBar().sizeHint().width()
        side = max(6 * _MARGIN, room // max(1, round(room / (self._side + 2 * _MARGIN))))
        return QSize(side, side)

    def describe(self, id: int) -> str:
        photo = self._backend.look_up(lambda library: timeline.photo(library.open, id=id))
        if photo is None:
            return f"Photo {id}"
        return f"{words.shown(photo.paths[0])}\n{photo.date}"

    def paint_cell(self, painter: QPainter, cell: QRect, id: int, state: QStyle.StateFlag) -> None:
        scheme = theme.colours()
        square = QRectF(cell).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        self.paint_picture(painter, square, id, 6)
        selected, focused = state & QStyle.StateFlag.State_Selected, state & QStyle.StateFlag.State_HasFocus
        if selected or focused or state & QStyle.StateFlag.State_MouseOver:
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(QPen(QColor(scheme.accent if selected else scheme.faint), 3 if focused else 2))
            painter.drawRoundedRect(square.adjusted(-2.5, -2.5, 2.5, 2.5), 8, 8)

    def showEvent(self, event: QShowEvent) -> None:
        """After the viewer closes, select the photo that it showed last."""
        super().showEvent(event)
        opened, self._opened = self._opened, None
        if opened and self._viewed and self._viewed != opened and self._viewed in self.ids:
            self.select([self._viewed])

    def _note_viewed(self, photo: int) -> None:
        self._viewed = photo

    def _open(self) -> None:
        if (photo := self.current()) is not None:
            self._opened = photo
            self._backend.photo_wanted.emit(photo, self.ids)

    def _reveal(self) -> None:
        if (photo := self.current()) is not None:
            show_photo(self._backend, photo)
