"""What the user marked "not a face", so that a mistake can be taken back long after."""

from PySide6.QtCore import Qt

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets.controls import action
from faceorg.gui.widgets.face_grid import FaceGrid
from faceorg.gui.widgets.words import counted
from faceorg.library.records import FaceId


class DismissedGrid(FaceGrid):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend, "Marked as not a face")
        self.restore = action(self, "It is a face", self._restore, "Return", "Enter", icon="undo")
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.setDragEnabled(False)
        self.chosen.connect(lambda: self.restore.setEnabled(bool(self.selected())))

    def reload(self) -> None:
        self._backend.read(self, lambda browser: browser.dismissed(), self._show)

    def _show(self, faces: list[FaceId]) -> None:
        self.empty_text = "Whatever you mark as “not a face” is kept here, in case it was one."
        self.show_ids(faces)
        if not self.selected():
            self.select(faces[:1])

    def _restore(self) -> None:
        faces = self.selected()
        said = f"Brought back {counted(len(faces), 'face')}, under “On their own”."
        self._backend.write(lambda library: library.undismiss(faces), said)
