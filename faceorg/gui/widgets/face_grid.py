"""A grid of faces, for any screen."""

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QShowEvent
from PySide6.QtWidgets import QDialog, QListView, QStyle

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets import theme, words
from faceorg.gui.widgets.id_list import IdList
from faceorg.gui.widgets.photo_actions import PhotoActions
from faceorg.library.browsing.timeline import date_in_words

_MARGIN = 6


class FaceGrid(IdList):
    def __init__(self, backend: Backend, name: str = "Faces", side: int = 112) -> None:
        self._side = side
        super().__init__(name, backend.face_pictures)
        self._backend = backend
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionRectVisible(True)
        self.photo_actions: PhotoActions | None = None

    def showEvent(self, event: QShowEvent) -> None:
        """Add the commands on the faces' photos only now, so that they come after those on the faces themselves."""
        super().showEvent(event)
        if self.photo_actions is None and not isinstance(self.window(), QDialog):
            self.photo_actions = PhotoActions(self, self._backend, self._selected_photos, submenu=True)
            self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def _selected_photos(self) -> list[int]:
        faces = self._backend.look_up(lambda library: library.open.store.faces.records(self.selected()))
        return list(dict.fromkeys(face.photo for face in faces))

    def set_side(self, side: int) -> None:
        self._side = side
        self.doItemsLayout()

    def cell_size(self) -> QSize:
        """Return a size near the side that was asked for, stretched so that the columns fill the width."""
        room = self.maximumViewportSize().width() - 2 * self.verticalScrollBar().sizeHint().width()
        side = max(4 * _MARGIN, room // max(1, round(room / (self._side + 2 * _MARGIN))))
        return QSize(side, side)

    def describe(self, id: int) -> str:
        face = self._backend.face(id)
        if face is None or face.path is None:
            return f"Face {id}"
        date = self._backend.look_up(lambda library: date_in_words(library.open, face.photo))
        return f"{words.shown(face.path)}\n{date}"

    def paint_face(self, painter: QPainter, area: QRectF, id: int) -> None:
        self.paint_picture(painter, area, id, 10)

    def paint_cell(self, painter: QPainter, cell: QRect, id: int, state: QStyle.StateFlag) -> None:
        scheme = theme.colours()
        square = QRectF(cell).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        self.paint_face(painter, square, id)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        focused = bool(state & QStyle.StateFlag.State_HasFocus)
        if state & QStyle.StateFlag.State_Selected:
            painter.setPen(QPen(QColor(scheme.accent), 3 if focused else 2))
            painter.drawRoundedRect(square.adjusted(-3, -3, 3, 3), 13, 13)
            self._paint_tick(painter, QRect(cell.x() + 12, cell.y() + 12, 22, 22))
        elif focused or state & QStyle.StateFlag.State_MouseOver:
            painter.setPen(QPen(QColor(scheme.faint), 2))
            painter.drawRoundedRect(square.adjusted(-3, -3, 3, 3), 13, 13)

    def _paint_tick(self, painter: QPainter, badge: QRect) -> None:
        scheme, inner = theme.colours(), badge.adjusted(3, 3, -3, -3)
        painter.setPen(QPen(QColor(scheme.on_accent), 1.5))
        painter.setBrush(QColor(scheme.accent))
        painter.drawEllipse(badge)
        painter.drawPixmap(inner, theme.glyph("tick", scheme.on_accent, round(16 * self.devicePixelRatioF())))
