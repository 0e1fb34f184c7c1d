"""The grid of a person's faces or photos, and the controls for its order and size. Each cell stands for one face."""

import json
import math

from PySide6.QtCore import QMimeData, QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QDrag, QPainter, QPen, QTransform
from PySide6.QtWidgets import QComboBox, QSizePolicy, QSlider, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.people.dragging import FACES
from faceorg.gui.widgets import theme
from faceorg.gui.widgets.controls import action, row, tooltip
from faceorg.gui.widgets.face_grid import FaceGrid
from faceorg.library.browsing.listing import Listing

_PHOTO_SCALE = 1.6
_SIZE_STEP = 40  # pixels; the slider must not decode every photo again at each notch


class PersonGrid(FaceGrid):
    def __init__(self, backend: Backend) -> None:
        self.whole_photos = False
        super().__init__(backend)
        self.listing = Listing({}, set())
        self.setDragDropMode(FaceGrid.DragDropMode.DragOnly)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.open = action(self, "Open the photo", self._open, "Return", "Enter")
        self.doubleClicked.connect(self._open)
        backend.photo_pictures.ready.connect(self._repaint)

    def show_as(self, side: int, *, whole_photos: bool) -> None:
        """Change the size and kind of the cells, keeping the same faces in view."""
        current, view = self.currentIndex(), self.viewport().rect()
        seen = self.visualRect(current).intersects(view)
        top = self.indexAt(view.topLeft())
        self.whole_photos = whole_photos
        self.set_side(round(side * _PHOTO_SCALE) if whole_photos else side)
        self.scrollTo(
            current if seen else top, self.ScrollHint.EnsureVisible if seen else self.ScrollHint.PositionAtTop
        )

    def cell_size(self) -> QSize:
        size = super().cell_size()
        return QSize(size.width(), size.width() * 4 // 5) if self.whole_photos else size

    def describe(self, id: int) -> str:
        return super().describe(id) + "\nNot confirmed" * (id in self.listing.unconfirmed)

    def paint_face(self, painter: QPainter, area: QRectF, id: int) -> None:
        if self.whole_photos:
            self._paint_photo(painter, area, id)
        else:
            super().paint_face(painter, area, id)
        if id in self.listing.unconfirmed:
            scheme = theme.colours()
            painter.setPen(QPen(QColor(scheme.canvas), 1.5))
            painter.setBrush(QColor(scheme.accent))
            painter.drawEllipse(area.bottomRight() - QPointF(10, 10), 4, 4)

    def startDrag(self, supportedActions: Qt.DropAction) -> None:
        drag, picture = QDrag(self), self.viewport().grab(self.visualRect(self.currentIndex()))
        data = QMimeData()
        data.setData(FACES, json.dumps(self.selected()).encode())
        drag.setMimeData(data)
        side = round(56 * picture.devicePixelRatio())
        drag.setPixmap(picture.scaledToHeight(side, Qt.TransformationMode.SmoothTransformation))
        drag.exec(Qt.DropAction.MoveAction | Qt.DropAction.CopyAction, Qt.DropAction.MoveAction)

    def _paint_photo(self, painter: QPainter, area: QRectF, id: int) -> None:
        """Paint the whole photo, with the face in a corner to show who in it is meant."""
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.colours().hover))
        painter.drawRoundedRect(area, 10, 10)
        side = _SIZE_STEP * math.ceil(area.height() * self.devicePixelRatioF() / _SIZE_STEP)
        if pixmap := self._backend.photo_pictures.get(self.listing.photos[id], side):
            whole = QRectF(QPointF(), QSizeF(pixmap.size()).scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
            whole.moveCenter(area.center())
            scale, brush = whole.width() / pixmap.width(), QBrush(pixmap)
            brush.setTransform(QTransform(scale, 0, 0, scale, whole.x(), whole.y()))
            painter.setBrush(brush)
            painter.drawRoundedRect(whole, 10, 10)
        small = area.height() / 4
        corner = QRectF(area.x() + 6, area.bottom() - small - 6, small, small)
        painter.setBrush(QColor(theme.colours().canvas))
        painter.drawEllipse(corner.adjusted(-1.5, -1.5, 1.5, 1.5))
        self.paint_picture(painter, corner, id, small / 2)

    def _open(self) -> None:
        if (face := self.current()) is not None:
            photos = self.listing.photos
            self._backend.photo_wanted.emit(photos[face], list(dict.fromkeys(map(photos.get, self.ids))))


class ViewOptions(QWidget):
    reshaped = Signal()
    reordered = Signal()

    def __init__(self, keys: QWidget) -> None:
        """The shortcuts work while the focus is anywhere inside `keys`."""
        super().__init__()
        self.kind = _choice(keys, "Faces or whole photos", "P", "Faces", "Whole photos")
        self.order = _choice(keys, "Change the order", "O", "By date", "Least certain first")
        self.side = slider = QSlider(Qt.Orientation.Horizontal)
        slider.setAccessibleName("Size")
        slider.setToolTip(tooltip("Size  (+ and -)"))
        slider.setRange(56, 224)
        slider.setValue(112)
        slider.setSingleStep(8)
        slider.setPageStep(28)
        slider.setFixedWidth(96)
        slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        action(keys, "Larger faces", lambda: slider.setValue(slider.value() + slider.pageStep()), "+", "=")
        action(keys, "Smaller faces", lambda: slider.setValue(slider.value() - slider.pageStep()), "-")
        self.setLayout(row(self.kind, self.order, slider, gap=8))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.kind.currentIndexChanged.connect(self.reshaped)
        slider.valueChanged.connect(self.reshaped)
        self.order.currentIndexChanged.connect(self.reordered)

    @property
    def whole_photos(self) -> bool:
        return self.kind.currentIndex() == 1

    @property
    def doubtful_first(self) -> bool:
        return self.order.currentIndex() == 1


def _choice(keys: QWidget, name: str, key: str, one: str, other: str) -> QComboBox:
    box = QComboBox()
    box.addItems([one, other])
    box.setAccessibleName(name)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setToolTip(action(keys, name, lambda: box.setCurrentIndex(1 - box.currentIndex()), key).toolTip())
    return box
