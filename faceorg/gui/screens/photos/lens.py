"""Zooming and panning: where a photo lies in its view."""

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QTransform

_CLOSEST = 8  # points of the view for each pixel of the photo
_MOST_ENLARGED = 2  # likewise, when a small photo is fitted


class Lens:
    def __init__(self, photo: QSizeF, view: QSizeF) -> None:
        self.bounds = QRectF(QPointF(), photo)
        self.view = view
        self.zoom = 1.0
        """1 fits the photo to the view."""
        self._centre = self.bounds.center()

    @property
    def scale(self) -> float:
        return self.zoom * self._fit()

    def to_view(self) -> QTransform:
        corner = self._middle() - self._held() * self.scale
        return QTransform(self.scale, 0, 0, self.scale, corner.x(), corner.y())

    def to_photo(self, point: QPointF) -> QPointF:
        return self._held() + (point - self._middle()) / self.scale

    def visible(self) -> QRectF:
        """In pixels of the photo."""
        return QRectF(self.to_photo(QPointF()), self.view / self.scale) & self.bounds

    def magnify(self, factor: float, about: QPointF | None = None) -> None:
        """`about` is the point of the view that stays still."""
        about = self._middle() if about is None else about
        still = self.to_photo(about)
        self.zoom = max(1, min(self.zoom * factor, _CLOSEST / self._fit()))
        self._centre = still - (about - self._middle()) / self.scale

    def pan(self, by: QPointF) -> None:
        self._centre = self._held() - by / self.scale

    def bring_in(self, box: QRectF) -> None:
        if not self.visible().contains(box):
            self._centre = box.center()

    def _fit(self) -> float:
        across, down = self.view.width() / self.bounds.width(), self.view.height() / self.bounds.height()
        return max(1e-6, min(across, down, _MOST_ENLARGED))

    def _middle(self) -> QPointF:
        return QPointF(self.view.width() / 2, self.view.height() / 2)

    def _held(self) -> QPointF:
        """The centre, kept where the photo fills as much of the view as it can."""
        half = (self.view / self.scale).boundedTo(self.bounds.size()) / 2
        x = min(max(self._centre.x(), half.width()), self.bounds.width() - half.width())
        y = min(max(self._centre.y(), half.height()), self.bounds.height() - half.height())
        return QPointF(x, y)
