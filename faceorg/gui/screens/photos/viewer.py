"""The viewer, which shows one photo at a time with boxes round its faces."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.photos.box_editor import ARROWS, BoxEditor
from faceorg.gui.screens.photos.canvas import Canvas
from faceorg.gui.screens.photos.face_bar import FaceBar
from faceorg.gui.widgets import words
from faceorg.gui.widgets.controls import Line, action, button, column, label, row, tooltip
from faceorg.gui.widgets.file_manager import show_photo
from faceorg.library.browsing import timeline

_ZOOM_STEP = 1.5
_PAN_STEP = 80  # points


class Viewer(QFrame):
    """Emits `closed` when the user leaves it. Its owner then hides it."""

    closed = Signal()

    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self.photo: int | None = None
        self._photos: list[int] = []
        self._place, self._direction = 0, 1
        self.setAccessibleName("Viewer")
        self.canvas = Canvas(backend)
        self.faces, self.editor = FaceBar(self, backend, self.canvas), BoxEditor(self, backend, self.canvas)
        self.caption, self.problem, self._count = Line(), label(wrap=True), label(role="muted")
        self._problem_banner = QFrame()
        self._add_actions()
        self._lay_out()
        self.canvas.changed.connect(self._enable)
        self.canvas.loader.ready.connect(self._enable)
        self.canvas.activated.connect(self._activate)
        backend.changed.connect(self.faces.reload)
        backend.reloaded.connect(self._reload)
        self.canvas.refresh()

    def open(self, photo: int, photos: Sequence[int]) -> None:
        """Show a photo. The arrow keys step through `photos`."""
        self._photos = list(photos) if photo in photos else [photo]
        self._place, self._direction = self._photos.index(photo), 1
        self._show()
        self.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._reload()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self.canvas.show_photo(None)  # decoded photos are large
            self.faces.reload()

    def _add_actions(self) -> None:
        self._close = action(self, "Close", self.closed.emit, "Esc", icon="cross")
        self._previous = action(self, "Previous photo", partial(self._step, -1), "Left", icon="photo-previous")
        self._next = action(self, "Next photo", partial(self._step, 1), "Right", icon="photo-next")
        self._out = action(self, "Zoom out", partial(self._zoom, 1 / _ZOOM_STEP), "-", icon="zoom-out")
        self._in = action(self, "Zoom in", partial(self._zoom, _ZOOM_STEP), "+", "=", icon="zoom-in")
        self._fit = action(self, "Fit", partial(self._zoom, 0), "0")
        self._boxes = action(self, "Boxes", self._toggle_boxes, "B", icon="boxes")
        self._boxes.setCheckable(True)
        self._reveal = action(self, "Show in file manager", self._show_file, "Ctrl+R", icon="reveal")
        self._pans = [
            action(self, f"Pan {key.lower()}", partial(self._pan, way), f"Shift+{key}") for key, way in ARROWS.items()
        ]
        self.canvas.addActions([*self.faces.menu, self.editor.fix, self.editor.draw, self._reveal])
        self.canvas.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def _lay_out(self) -> None:
        self._edits = [button(does, "quiet") for does in (self.editor.fix, self.editor.draw)]
        steps = _icon(self._previous), self._count, _icon(self._next)
        zooms = _icon(self._out), button(self._fit, "quiet"), _icon(self._in)
        tools = row(*zooms, button(self._boxes, "quiet"), _icon(self._reveal), gap=2, margins=(16, 0, 0, 0))
        top = row(_icon(self._close), self.caption, *steps, tools, gap=6, margins=(8, 6, 8, 6))
        top.setStretchFactor(self.caption, 1)
        self._problem_banner.setObjectName("error")
        self._problem_banner.setLayout(row(self.problem, margins=(16, 10, 16, 10)))
        bottom = QFrame()
        bottom.setFixedHeight(48)  # so that the photo holds still when a drag brings up the editor
        bottom.setLayout(row(self.faces, self.editor, *self._edits, gap=6, margins=(16, 0, 8, 0)))
        for part in (self.canvas, self.faces, self.editor):
            part.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setLayout(column(top, self._problem_banner, self.canvas, bottom))
        self.setFocusProxy(self.canvas)

    def _look_up(self, place: int) -> timeline.Photo | None:
        if not 0 <= place < len(self._photos):
            return None
        return self._backend.look_up(lambda library: timeline.photo(library.open, id=self._photos[place]))

    def _show(self) -> None:
        self.photo, photo = self._photos[self._place], self._look_up(self._place)
        self._backend.photo_viewed.emit(self.photo)
        self.canvas.show_photo(photo, self._look_up(self._place + self._direction))
        date = photo.date if photo else ""
        self.caption.setText("  ·  ".join(filter(None, (words.shown(photo.paths[0].name) if photo else "", date))))
        self.caption.setToolTip(tooltip("\n".join(map(words.shown, photo.paths))) if photo else "")
        self._count.setText(f"{self._place + 1:,} of {len(self._photos):,}")
        self.faces.reload()

    def _reload(self) -> None:
        if self._photos and self.isVisible():
            self._show()

    def _enable(self) -> None:
        canvas = self.canvas
        free = canvas.draft is None
        for does in (self._close, *self._pans):
            does.setEnabled(free)
        self._previous.setEnabled(free and self._place > 0)
        self._next.setEnabled(free and self._place < len(self._photos) - 1)
        self._reveal.setEnabled(canvas.photo is not None)
        self._boxes.setChecked(canvas.boxes_shown)
        for part in (self.faces, *self._edits):
            part.setVisible(free)
        self.editor.setVisible(not free)
        problem = canvas.loader.problem if canvas.photo else "This photo has no file in the library."
        self.problem.setText(problem)
        self._problem_banner.setVisible(bool(problem))

    def _step(self, way: int) -> None:
        self._place, self._direction = self._place + way, way
        self._show()

    def _zoom(self, factor: float) -> None:
        """Zoom about the chosen face if it is in view, or else about the centre."""
        canvas = self.canvas
        box = canvas.draft or (mark.box if (mark := canvas.chosen()) else None)
        seen = box is not None and canvas.transform.visible().contains(box.center())
        canvas.transform.magnify(factor, canvas.transform.to_view().map(box.center()) if box and seen else None)
        canvas.refresh()

    def _pan(self, way: QPointF) -> None:
        self.canvas.transform.pan(way * -_PAN_STEP)
        self.canvas.refresh()

    def _toggle_boxes(self) -> None:
        self.canvas.boxes_shown = not self.canvas.boxes_shown
        if self.canvas.draft is None:
            self.canvas.face = None  # no key may act on a face that cannot be seen
        self.canvas.refresh()

    def _activate(self) -> None:
        (self.faces.name if self.canvas.draft is None else self.editor.save).trigger()

    def _show_file(self) -> None:
        if self.photo is not None:
            show_photo(self._backend, self.photo)


def _icon(does: QAction) -> QToolButton:
    made = button(does, "quiet")
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonIconOnly)
    made.setAccessibleName(does.text())
    return made
