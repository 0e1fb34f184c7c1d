"""The strip that says that a person looks like two."""

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.review.faces import SMOOTH, paint_face
from faceorg.gui.widgets.controls import Line, action, button, row
from faceorg.gui.widgets.words import counted
from faceorg.library.review.suggestions import Split

_FACE = 52


class SplitStrip(QFrame):
    previewed = Signal(object)
    """Carries the faces that would leave."""

    def __init__(self, keys: QWidget, backend: Backend) -> None:
        """Its keys work anywhere inside `keys`."""
        super().__init__()
        self._backend = backend
        self.split: Split | None = None
        self._text = Line()
        self.preview = action(keys, "Select the second person", self._preview, "T")
        self.preview.setIconText("Select them  (T)")
        self.keep = action(keys, "Keep as one person", self._keep, "D")
        self.keep.setIconText("Keep as one  (D)")
        self.setObjectName("strip")
        self.setAccessibleName("Suggested split")
        self.setFixedHeight(_FACE + 12)
        margins = 24 + 2 * _FACE + 16, 0, 16, 0
        self.setLayout(row(self._text, button(self.preview), button(self.keep), gap=8, margins=margins))
        backend.face_pictures.ready.connect(self._repaint)
        self.show_split(None)

    def show_split(self, split: Split | None) -> None:
        self.split = split
        self.preview.setEnabled(split is not None)
        self.keep.setEnabled(split is not None)
        self.setHidden(split is None)
        if split:
            self._text.setText(f"Two people? {counted(len(split.leaving), 'face')} look like someone else.")
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self.split:
            with QPainter(self) as painter:
                painter.setRenderHints(SMOOTH)
                for place, part in enumerate((self.split.staying, self.split.leaving)):
                    square = QRectF(24 + place * (_FACE + 4), 6, _FACE, _FACE)
                    paint_face(painter, self._backend.face_pictures, square, part[0])

    def _repaint(self) -> None:
        self.update()

    def _preview(self) -> None:
        if self.split:
            self.previewed.emit(self.split.leaving)

    def _keep(self) -> None:
        if split := self.split:
            self._backend.write(lambda library: library.keep_whole(split), "Kept as one person.")
