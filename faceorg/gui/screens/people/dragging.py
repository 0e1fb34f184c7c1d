"""Drag and drop onto a person: dropped people merge with them, and dropped faces move to them."""

import json

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QDrag, QDropEvent

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets.id_list import IdList
from faceorg.gui.widgets.people_list import ALONE

FACES = "application/x-faceorg-faces"
PEOPLE = "application/x-faceorg-people"
"""The data of both MIME types is a JSON list of ids."""

_EDGE = 28  # pixels; a drag this near the top or bottom scrolls


class Dragging(QObject):
    """Adds drag and drop to a list of people. The list calls `start` from `startDrag`, and highlights `target`."""

    people_dropped = Signal(object)
    """Carries the people to merge, starting with the one who was dropped on."""
    faces_dropped = Signal(object, int)
    """Carries the faces, and the person (or ALONE) that they were dropped on."""

    def __init__(self, view: IdList, backend: Backend) -> None:
        super().__init__(view)
        self._view, self._backend = view, backend
        self.target: int | None = None
        view.setDragEnabled(True)
        view.viewport().setAcceptDrops(True)
        view.viewport().installEventFilter(self)

    def load(self) -> QMimeData:
        data = QMimeData()
        data.setData(PEOPLE, QByteArray(json.dumps([id for id in self._view.selected() if id != ALONE]).encode()))
        return data

    def start(self) -> None:
        drag = QDrag(self._view)
        drag.setMimeData(self.load())
        drag.setPixmap(self._view.viewport().grab(self._view.visualRect(self._view.currentIndex())))
        drag.setHotSpot(QPoint(-12, -12))  # beside the pointer, so that the target stays in view
        drag.exec(Qt.DropAction.MoveAction)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DragLeave:
            self._aim(None)
            return True
        if not isinstance(event, QDropEvent):
            return False
        faces, people = _ids(event.mimeData(), FACES), _ids(event.mimeData(), PEOPLE)
        point = event.position().toPoint()
        target = self._under(point, faces, people)
        entering = event.type() == QEvent.Type.DragEnter
        event.setDropAction(event.proposedAction())
        event.setAccepted(bool(faces or people) if entering else target is not None)
        if event.type() != QEvent.Type.Drop:
            self._aim(target)
            self._scroll(point)
        elif target is not None:
            self._aim(None)
            self._drop(target, faces, people)
        return True

    def _under(self, point: QPoint, faces: list[int], people: list[int]) -> int | None:
        index = self._view.indexAt(point)
        if not index.isValid():
            return None
        id = self._view.ids[index.row()]
        if faces:
            return id if any((owner or ALONE) != id for owner in self._backend.owners(faces[:1]).values()) else None
        return id if people and id != ALONE and id not in people else None

    def _aim(self, target: int | None) -> None:
        self.target = target
        self._view.viewport().update()

    def _scroll(self, point: QPoint) -> None:
        bar = self._view.verticalScrollBar()
        way = (point.y() > self._view.viewport().height() - _EDGE) - (point.y() < _EDGE)
        bar.setValue(bar.value() + way * _EDGE // 2)

    def _drop(self, target: int, faces: list[int], people: list[int]) -> None:
        if faces:
            self.faces_dropped.emit(faces, target)
        else:
            self.people_dropped.emit([target, *people])


def _ids(data: QMimeData, kind: str) -> list[int]:
    try:
        ids = json.loads(bytes(data.data(kind).data()))
    except ValueError:
        return []
    return ids if isinstance(ids, list) and all(type(id) is int for id in ids) else []
