"""The dialogs that choose a person's cover, the followers to move and the strangers to hide."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QDialog, QLayout, QSpinBox, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets.controls import Line, action, button, column, label, row
from faceorg.gui.widgets.face_grid import FaceGrid
from faceorg.gui.widgets.words import name_of
from faceorg.library.records import FaceId
from faceorg.text import counted


class _Choice(QDialog):
    """A dialog with a heading, a grid of faces and one action."""

    def __init__(self, parent: QWidget, backend: Backend, title: str, verb: str, do: Callable[[], object]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.resize(680, 520)
        self._backend = backend
        self.grid = FaceGrid(backend, side=96)
        self.do: QAction = action(self, verb, do, "Return", "Enter")

    def _lay_out(self, *top: QWidget | QLayout) -> None:
        buttons = row(None, button(action(self, "Cancel", self.reject)), button(self.do, "primary"), gap=8)
        self.setLayout(column(*top, self.grid, buttons, gap=10, margins=(16, 16, 16, 16)))


class CoverDialog(_Choice):
    def __init__(self, parent: QWidget, backend: Backend, person: int) -> None:
        super().__init__(parent, backend, "Choose a cover", "Use as cover", self._take)
        self._cover = backend.people[person].cover
        heading = Line("heading")
        heading.setText(f"A cover for {name_of(backend.people[person])}")
        self._lay_out(heading)
        self.grid.setSelectionMode(FaceGrid.SelectionMode.SingleSelection)
        self.grid.doubleClicked.connect(self.do.trigger)
        self.grid.setFocus()
        backend.read(CoverDialog, lambda library: library.browser.faces_of(person), self._show)
        self.finished.connect(lambda: backend.cancel(CoverDialog))

    def _show(self, faces: list[FaceId]) -> None:
        self.grid.show_ids(faces)
        self.grid.select([self._cover])

    def _take(self) -> None:
        if (face := self.grid.current()) is not None:
            self.accept()
            self._backend.correct(lambda library: library.set_cover(face), say="Changed the cover.")


class FollowersDialog(_Choice):
    """Shows followers, all ticked and the least sure first. `decide` is given those that the user unticks."""

    def __init__(
        self, parent: QWidget, backend: Backend, title: str, faces: list[FaceId], decide: Callable[[list[int]], object]
    ) -> None:
        super().__init__(parent, backend, "Choose the faces to move", "Move", self._take)
        self._decide = decide
        heading = Line("heading")
        heading.setText(title)
        self._lay_out(
            heading, label("Click a face, or press Space, to leave it out. The least sure are first.", "muted")
        )
        self.grid.setSelectionMode(FaceGrid.SelectionMode.MultiSelection)
        self.grid.show_ids(faces[::-1])
        self.grid.chosen.connect(self._count)
        self.grid.select(self.grid.ids)
        self.grid.setFocus()
        self._count()

    def _count(self) -> None:
        self.do.setIconText(f"Move {len(self.grid.selected()):,} of {len(self.grid.ids):,}")

    def _take(self) -> None:
        self.accept()
        self._decide(sorted(set(self.grid.ids).difference(self.grid.selected())))


class StrangersDialog(_Choice):
    """Previews the unnamed groups below a size, largest first, since those are the likeliest to matter."""

    def __init__(self, parent: QWidget, backend: Backend, hide: Callable[[list[int]], object]) -> None:
        super().__init__(parent, backend, "Hide strangers", "Hide", self._take)
        self._hide = hide
        self.size_limit = QSpinBox()
        self.size_limit.setAccessibleName("Fewer faces than")
        self.size_limit.setRange(2, 9999)
        sizes = (person.count for person in backend.people.values() if not (person.name or person.hidden))
        self.size_limit.setValue(max(3, min(sizes, default=0) + 1))
        self._lay_out(
            label("Hide strangers", "heading"),
            row(label("Everyone without a name who has fewer than"), self.size_limit, label("faces"), None, gap=8),
            label("They stay under Hidden, and can be brought back.", "muted"),
        )
        self.grid.setSelectionMode(FaceGrid.SelectionMode.NoSelection)
        self.grid.empty_text = "No group is that small. Try a larger number."
        self.size_limit.valueChanged.connect(self._preview)
        self.size_limit.setFocus()
        self.size_limit.selectAll()
        self._preview()

    def _strangers(self) -> list[int]:
        limit = self.size_limit.value()
        return [id for id, one in self._backend.people.items() if not (one.name or one.hidden) and one.count < limit]

    def _preview(self) -> None:
        strangers = self._strangers()
        self.grid.show_ids([self._backend.people[id].cover for id in strangers], keep_place=False)
        self.do.setEnabled(bool(strangers))
        self.do.setText(f"Hide {counted(len(strangers), 'person', 'people')}")
        self.do.setIconText(self.do.text())

    def _take(self) -> None:
        self.accept()
        self._hide(self._strangers())
