"""The Photos screen: folders and dates on the left, the timeline on the right."""

import calendar
from collections import Counter
from functools import partial
from pathlib import Path

from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter, QShowEvent
from PySide6.QtWidgets import QFrame, QListView, QStyle

from faceorg.gui.backend.backend import Backend
from faceorg.gui.backend.window_library import WindowLibrary
from faceorg.gui.screens.photos.marks import paint_label
from faceorg.gui.screens.photos.trees import CountTree, Row
from faceorg.gui.shell.screen import Screen
from faceorg.gui.widgets import words
from faceorg.gui.widgets.controls import Line, action, column, label, row
from faceorg.gui.widgets.photo_grid import PhotoGrid
from faceorg.library.browsing.timeline import Month, Timeline, timeline
from faceorg.text import counted, folded

_EVERYWHERE = "everywhere"


class _Grid(PhotoGrid):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.firsts: dict[int, Month] = {}

    def paint_cell(self, painter: QPainter, cell: QRect, id: int, state: QStyle.StateFlag) -> None:
        super().paint_cell(painter, cell, id, state)
        if id in self.firsts:
            text, metrics = _title(self.firsts[id]), painter.fontMetrics()
            place = QRectF(cell.x() + 10, cell.y() + 10, metrics.horizontalAdvance(text) + 16, metrics.height() + 6)
            paint_label(painter, place, text, chosen=False)


class PhotosScreen(Screen):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self._timeline = Timeline([], {}, {})
        self._folder: object = _EVERYWHERE
        self._starts: dict[Month, int] = {}
        self._stale = True
        self.grid, self.folders, self.dates = _Grid(backend), CountTree("Folders"), CountTree("Dates")
        self.month, self.tally = Line("title"), label(role="muted")
        action(self, "Go to the dates", self.dates.setFocus, "D")
        action(self, "Go to the folders", self.folders.setFocus, "F")
        action(self, "Newer month", partial(self._step, -1), "[")
        action(self, "Older month", partial(self._step, 1), "]")
        for tree in (self.folders, self.dates):
            action(tree, "Back to the photos", self.grid.setFocus, "Return", "Enter", "Esc")
        self._lay_out()
        self.folders.picked.connect(self._choose_folder)
        self.dates.picked.connect(self._jump)
        self.grid.verticalScrollBar().valueChanged.connect(self._name_month)
        self.grid.chosen.connect(self._name_month)
        backend.reloaded.connect(self._reload)

    def place(self) -> object:
        return self._folder, self.grid.selected(), self.grid.verticalScrollBar().value()

    def return_to(self, place: object) -> None:
        if isinstance(place, tuple):
            folder, selected, scrolled = place
            self._choose_folder(folder)
            self.grid.select(selected)
            self.grid.verticalScrollBar().setValue(scrolled)

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._reload()

    def _lay_out(self) -> None:
        side = QFrame()
        side.setObjectName("side")
        side.setFixedWidth(250)
        folders, dates = (row(label(text, "heading"), margins=(8, 8, 0, 0)) for text in ("Folders", "Dates"))
        parts = column(folders, self.folders, dates, self.dates, gap=8, margins=(8, 14, 8, 8))
        parts.setStretchFactor(self.folders, 2)
        parts.setStretchFactor(self.dates, 3)
        side.setLayout(parts)
        top = row(self.month, self.tally, margins=(4, 0, 20, 0))
        top.setStretchFactor(self.month, 1)
        self.setLayout(row(side, column(top, self.grid, gap=10, margins=(20, 16, 0, 0))))
        self.setFocusProxy(self.grid)

    def _reload(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.backend.read(self, _read, self._adopt)

    def _adopt(self, found: tuple[Timeline, list[Row]]) -> None:
        before, (self._timeline, rows) = self._timeline, found
        self.grid.empty_text = "No photos yet. Press Ctrl+O to add a folder."
        self.grid.viewport().update()
        if before != self._timeline or not before.photos:
            self.folders.show_rows(rows)
            if not before.photos and len(tops := [each for each in rows[1:] if each.parent is None]) == 1:
                self.folders.open_row(tops[0].key)
            self._list(keep_place=True)

    def _choose_folder(self, folder: object) -> None:
        if folder != self._folder:
            self._folder = folder
            self._list(keep_place=False)

    def _list(self, *, keep_place: bool) -> None:
        inside = self._timeline.folders.get(self._folder) if isinstance(self._folder, Path) else None
        photos, self._folder = (inside, self._folder) if inside else (self._timeline.photos, _EVERYWHERE)
        counts, self._starts, start = Counter(map(self._timeline.months.__getitem__, photos)), {}, 0
        for month, count in counts.items():
            self._starts[month], start = start, start + count
        self.grid.firsts = {photos[start]: month for month, start in self._starts.items()}
        self.folders.point_at(self._folder)
        self.dates.show_rows(_date_rows(counts))
        self.tally.setText(counted(len(photos), "photo"))
        self.grid.show_ids(photos, keep_place=keep_place)
        if self.grid.current() is None and photos:
            self.grid.select(photos[:1])

    def _month_in_view(self) -> Month | None:
        """Return the month of the chosen photo if it is in view, or else of the top row.

        The chosen photo comes first because the last months cannot be scrolled to the top.
        """
        grid = self.grid
        chosen = grid.visualRect(grid.currentIndex()).intersects(grid.viewport().rect())
        place = grid.currentIndex().row() if chosen else grid.top_row()
        return self._timeline.months.get(grid.ids[place]) if place < len(grid.ids) else None

    def _name_month(self) -> None:
        month = self._month_in_view()
        self.month.setText(_title(month) if month else "Photos")
        if month and not (self.dates.hasFocus() and self.dates.current() == month.year):
            self.dates.point_at(month if month.year else 0)

    def _jump(self, when: object) -> None:
        """Scroll to a month, or to the newest month of a year."""
        if month := next((month for month in self._starts if when in (month, month.year)), None):
            self.grid.select([self.grid.ids[self._starts[month]]])
            self.grid.scrollTo(self.grid.currentIndex(), QListView.ScrollHint.PositionAtTop)

    def _step(self, by: int) -> None:
        months = list(self._starts)
        if (month := self._month_in_view()) in months:
            self._jump(months[min(max(months.index(month) + by, 0), len(months) - 1)])


def _read(library: WindowLibrary) -> tuple[Timeline, list[Row]]:
    found = timeline(library.open)
    rows = [Row(_EVERYWHERE, None, "All photos", len(found.photos))]
    for path in sorted(found.folders, key=lambda path: folded(path.name)):
        parent = path.parent if path.name and path.parent in found.folders else None
        rows.append(Row(path, parent, words.shown(path.name or path), len(found.folders[path]), words.shown(path)))
    return found, rows


def _date_rows(counts: Counter[Month]) -> list[Row]:
    years: Counter[int] = Counter()
    for month, count in counts.items():
        years[month.year] += count
    rows = [Row(year, None, str(year or "Undated"), count) for year, count in years.items()]
    names = ["Month unknown", *calendar.month_name[1:]]
    return rows + [Row(m, m.year, names[m.number], count) for m, count in counts.items() if m.year]


def _title(month: Month) -> str:
    return f"{calendar.month_name[month.number]} {month.year}".strip() if month.year else "Undated"
