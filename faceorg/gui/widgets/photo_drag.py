"""Dragging photos: within the window by their ids, and to other programs as files to copy."""

import json
from collections.abc import Sequence

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDrag, QPixmap
from PySide6.QtWidgets import QWidget

from faceorg.gui.backend.backend import Backend

PHOTOS = "application/x-faceorg-photos"
_MOST_FILES = 5000  # looking up more paths would hold up the start of the drag
_PICTURE_HEIGHT = 64


def photo_mime(backend: Backend, photos: Sequence[int]) -> QMimeData:
    data = QMimeData()
    data.setData(PHOTOS, json.dumps(list(photos)).encode())
    if len(photos) <= _MOST_FILES:
        paths = {photo.id: photo.path for photo in backend.look_up(lambda library: library.photos(photos))}
        data.setUrls([QUrl.fromLocalFile(path) for id, path in paths.items() if path])
    return data


def dragged_photos(data: QMimeData) -> list[int]:
    """Return the ids of the dragged photos, or none if something else is dragged."""
    return json.loads(bytes(data.data(PHOTOS).data())) if data.hasFormat(PHOTOS) else []


def drag_photos(source: QWidget, backend: Backend, photos: Sequence[int], picture: QPixmap | None) -> None:
    """Drag photos until they are dropped. Only copying is offered, so that no program moves an original."""
    drag = QDrag(source)
    drag.setMimeData(photo_mime(backend, photos))
    if picture:
        drag.setPixmap(picture.scaledToHeight(_PICTURE_HEIGHT, Qt.TransformationMode.SmoothTransformation))
    drag.exec(Qt.DropAction.CopyAction)
