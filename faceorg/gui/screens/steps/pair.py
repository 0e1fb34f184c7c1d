"""The two groups, with the agent's decision between them."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListView, QWidget

from faceorg.grouping.episode.stepping import UNSURE
from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.steps.driver import Pair
from faceorg.gui.widgets import words
from faceorg.gui.widgets.controls import column, label, row
from faceorg.gui.widgets.face_grid import FaceGrid

_VERY_SURE = 3 * UNSURE
_MOST_SHOWN = 500  # laying out more would slow playing


class PairPane(QWidget):
    def __init__(self, backend: Backend, *buttons: QWidget) -> None:
        super().__init__()
        self.grids = [FaceGrid(backend, name) for name in ("Left group", "Right group")]
        self._sizes = [label(role="muted") for _ in self.grids]
        self.verdict, self.confidence = label(role="title"), label(role="heading")
        self.detail = label(role="muted", wrap=True)
        for each in (self.verdict, self.confidence, self.detail):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = QWidget()
        middle.setFixedWidth(250)
        for choice in buttons:
            choice.setFixedWidth(200)
        choices = column(*(row(None, each, None) for each in buttons), gap=6, margins=(0, 8, 0, 0))
        middle.setLayout(column(None, self.verdict, self.confidence, self.detail, choices, None, gap=6))
        for grid, size in zip(self.grids, self._sizes, strict=True):
            grid.setSelectionMode(QListView.SelectionMode.NoSelection)
            size.setIndent(6)
        self.grids[0].setLayoutDirection(Qt.LayoutDirection.RightToLeft)  # the best faces of both meet in the middle
        self._sizes[0].setAlignment(Qt.AlignmentFlag.AlignRight)
        left, right = (column(size, grid, gap=2) for size, grid in zip(self._sizes, self.grids, strict=True))
        self.setLayout(row(left, middle, right, gap=12))

    def show_pair(self, pair: Pair) -> None:
        margin = abs(pair.offer.margin)
        self.verdict.setText("Merge" if pair.offer.merge else "Keep apart")
        self.confidence.setText("Unsure" if margin < UNSURE else "Fairly sure" if margin < _VERY_SURE else "Very sure")
        self.detail.setText(f"Chance of one person: {_percent(pair.chance)}\nA merge needs {_percent(pair.needed)}")
        self._show_faces(pair.smaller, pair.larger)

    def show_message(self, title: str, detail: str = "") -> None:
        self.verdict.setText(title)
        self.confidence.clear()
        self.detail.setText(detail)
        self._show_faces([], [])

    def _show_faces(self, *groups: list[int]) -> None:
        for grid, size, faces in zip(self.grids, self._sizes, groups, strict=True):
            shown = f", the best {_MOST_SHOWN} shown" if len(faces) > _MOST_SHOWN else ""
            size.setText(f"{grid.accessibleName()}: {words.counted(len(faces), 'face')}{shown}" if faces else "")
            grid.set_side(170 if len(faces) <= 2 else 104 if len(faces) <= 6 else 72)
            grid.show_ids(faces[:_MOST_SHOWN], keep_place=False)


def _percent(chance: float) -> str:
    return "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else f"{chance:.0%}"
