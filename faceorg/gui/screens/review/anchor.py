"""The pane that shows the person that a question is about, with a name that can be edited."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.backend.pictures import Pictures
from faceorg.gui.screens.review.flow import Draft
from faceorg.gui.widgets.controls import Line, column
from faceorg.gui.widgets.face_painting import SMOOTH, paint_face, paint_rows
from faceorg.gui.widgets.name_field import NameField
from faceorg.text import counted


class Portrait(QWidget):
    """Shows the clearest face large, and below it as many others as there is room for."""

    def __init__(self, pictures: Pictures) -> None:
        super().__init__()
        self._pictures = pictures
        self._faces: Sequence[int] = ()
        pictures.ready.connect(self._repaint)

    def show_faces(self, faces: Sequence[int]) -> None:
        self._faces = faces
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._faces:
            return
        side, columns = min(self.width(), self.height()), 3
        below = QRectF(0, side + 6, side, self.height() - side - 6)
        rows = max(0, min(3, int(below.height() * columns // (side + 3))))
        others = self._faces[1:]
        spread = others[:: max(1, len(others) // max(1, rows * columns))][: rows * columns]
        with QPainter(self) as painter:
            painter.setRenderHints(SMOOTH)
            paint_face(painter, self._pictures, QRectF(0, 0, side, side), self._faces[0], 14)
            paint_rows(painter, self._pictures, below, spread, columns)

    def _repaint(self) -> None:
        self.update()


class AnchorPane(QFrame):
    named = Signal(object, str)
    """Carries the draft that was shown when the name was typed, and the name."""

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self._draft: Draft | None = None
        self.name = NameField(backend, self)
        self.name.setProperty("role", "title")
        self.name.setPlaceholderText("Add a name")
        self._summary, self._portrait = Line("muted"), Portrait(backend.face_pictures)
        self._summary.setContentsMargins(8, 0, 0, 6)
        self.setObjectName("side")
        self.setFixedWidth(224)
        layout = column(self.name, self._summary, self._portrait, gap=4, margins=(16, 13, 16, 12))
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.name.editingFinished.connect(self._save)

    def show_draft(self, draft: Draft) -> None:
        if self._draft and self._draft.question.anchor != draft.question.anchor:
            self.name.setModified(False)  # what was being typed is not this person's name
            saving = False
        else:
            saving = self._draft is not None and self._backend.writing  # the old name must not flash back
        self._draft, question = draft, draft.question
        person = self._backend.people.get(question.person or 0)
        if not (self.name.isModified() or saving) and self.name.text() != self.known_as():
            self.name.setText(self.known_as())
            self.name.setCursorPosition(0)
        alone = "A face on its own" if len(question.anchor) == 1 else f"{len(question.anchor):,} faces on their own"
        self._summary.setText(counted(person.count, "face") if person else alone)
        self._portrait.show_faces(question.anchor)

    def known_as(self) -> str:
        person = self._backend.people.get(self._draft.question.person or 0) if self._draft else None
        return (person.name or "") if person else ""

    def edit_name(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _save(self) -> None:
        name, edited = self.name.text().strip(), self.name.isModified()
        self.name.setModified(False)
        if edited and name != self.known_as():
            self.named.emit(self._draft, name)
        if not self._backend.writing:
            self.name.setText(self.known_as())
