"""A grid of tiles, each of which stands for a collection of photos, such as an album or an event."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPen
from PySide6.QtWidgets import QListView, QStyle

from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets import theme
from faceorg.gui.widgets.id_list import IdList

_MARGIN, _ICON = 8, 40


class Tile(NamedTuple):
    title: str
    notes: tuple[str, ...]
    """The lines under the title."""
    cover: int | None
    icon: str
    """It is shown if there is no cover."""


class CoverGrid(IdList):
    """A tile's id is its index in `tiles`. There is room under each title for `notes` lines."""

    def __init__(self, backend: Backend, name: str, *, width: int, notes: int) -> None:
        self._width, self._notes = width, notes
        super().__init__(name, backend.photo_pictures)
        self.tiles: Sequence[Tile] = []
        self.drop_target: int | None = None
        self.setFlow(QListView.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setSelectionMode(QListView.SelectionMode.SingleSelection)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

    def show_tiles(self, tiles: Sequence[Tile], chosen: int | None) -> None:
        """Show the tiles and select one. With None, the selection stays at its position, and nothing scrolls."""
        before, self.tiles = self.current(), tiles
        self.show_ids(range(len(tiles)))
        if chosen is not None and chosen != before:
            self.select([chosen])
        elif not self.selected():
            self.select(self.ids[:1])
        self.viewport().update()

    def cell_size(self) -> QSize:
        room = self.maximumViewportSize().width() - 2 * self.verticalScrollBar().sizeHint().width()
        width = max(8 * _MARGIN, room // max(1, round(room / self._width)))
        return QSize(width, _cover_height(width) + (1 + self._notes) * self.fontMetrics().height() + 4 * _MARGIN)

    def describe(self, id: int) -> str:
        return "\n".join(filter(None, (self.tiles[id].title, *self.tiles[id].notes)))

    def paint_cell(self, painter: QPainter, cell: QRect, id: int, state: QStyle.StateFlag) -> None:
        scheme, tile = theme.colours(), self.tiles[id]
        selected, aimed_at = state & QStyle.StateFlag.State_Selected, id == self.drop_target
        if selected or aimed_at or state & QStyle.StateFlag.State_MouseOver:
            outlined = aimed_at or state & QStyle.StateFlag.State_HasFocus
            painter.setPen(QPen(QColor(scheme.accent), 3 if aimed_at else 1) if outlined else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(scheme.tint if selected or aimed_at else scheme.hover))
            painter.drawRoundedRect(QRectF(cell).adjusted(1.5, 1.5, -1.5, -3.5), 12, 12)
        cover = QRect(cell.x() + _MARGIN, cell.y() + _MARGIN, cell.width() - 2 * _MARGIN, _cover_height(cell.width()))
        self._paint_cover(painter, cover, tile)
        line = QRect(cover.x() + 2, cover.bottom() + _MARGIN, cover.width() - 4, self.fontMetrics().height())
        for number, text in enumerate((tile.title, *tile.notes)):
            font = QFont(self.font())
            font.setWeight(QFont.Weight.Normal if number else QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(QColor(scheme.muted if number else scheme.text))
            short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, line.width())
            painter.drawText(line.translated(0, number * line.height()), Qt.AlignmentFlag.AlignVCenter, short)

    def _paint_cover(self, painter: QPainter, cover: QRect, tile: Tile) -> None:
        if tile.cover is not None:
            self.paint_picture(painter, QRectF(cover), tile.cover, 7)
            return
        scheme, icon = theme.colours(), QRect(0, 0, _ICON, _ICON)
        painter.setPen(QColor(scheme.line))
        painter.setBrush(QColor(scheme.panel))
        painter.drawRoundedRect(QRectF(cover).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
        icon.moveCenter(cover.center())
        painter.drawPixmap(icon, theme.glyph(tile.icon, scheme.muted, round(_ICON * self.devicePixelRatioF())))


def _cover_height(cell_width: int) -> int:
    return (cell_width - 2 * _MARGIN) * 3 // 4
