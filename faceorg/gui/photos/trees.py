"""The trees beside the timeline. A row's children are made when it is first opened."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from faceorg.gui.controls import tooltip


class Row(NamedTuple):
    key: Hashable
    parent: Hashable
    """None at the top."""
    text: str
    photos: int
    tip: str = ""


class _Item(QTreeWidgetItem):
    def __init__(self, row: Row) -> None:
        super().__init__([row.text, f"{row.photos:,}"])
        self.key = row.key
        self.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setToolTip(0, tooltip(row.tip or row.text))


class CountTree(QTreeWidget):
    picked = Signal(object)
    """The user chose the row with this key."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._rows: dict[Hashable, Row] = {}
        self._children: dict[Hashable, list[Row]] = {}
        self._items: dict[Hashable, _Item] = {}
        self.setAccessibleName(name)
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().resizeSection(1, self.fontMetrics().horizontalAdvance("000,000") + 16)
        self.itemExpanded.connect(lambda item: self._fill(item.key))
        self.currentItemChanged.connect(self._pick)
        self.itemClicked.connect(self._pick)

    def show_rows(self, rows: Iterable[Row]) -> None:
        """Keeps what is open, and the scroll position."""
        wanted = {row.key: row for row in rows}
        if wanted == self._rows:
            return
        opened = [key for key, item in self._items.items() if item.isExpanded() and key in wanted]
        scrolled = self.verticalScrollBar().value()
        self._rows, self._children, self._items = wanted, defaultdict(list), {}
        for row in wanted.values():
            self._children[row.parent].append(row)
        with QSignalBlocker(self):
            self.clear()
            self._fill(None)
        for key in opened:
            self.open_row(key)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def current(self) -> Hashable:
        return item.key if isinstance(item := self.currentItem(), _Item) else None

    def open_row(self, key: Hashable) -> None:
        self._item(key).setExpanded(True)

    def point_at(self, key: Hashable) -> None:
        """Without `picked`."""
        if key in self._rows and (item := self._item(key)) is not self.currentItem():
            with QSignalBlocker(self):
                self.setCurrentItem(item)
                self.scrollToItem(item)

    def keyboardSearch(self, search: str) -> None:
        """Letters are commands here."""

    def _pick(self, item: QTreeWidgetItem | None) -> None:
        if isinstance(item, _Item):
            self.picked.emit(item.key)

    def _item(self, key: Hashable) -> _Item:
        if key not in self._items:
            self._fill(self._rows[key].parent)
        return self._items[key]

    def _fill(self, parent: Hashable) -> None:
        made = {row.key: _Item(row) for row in self._children.get(parent, []) if row.key not in self._items}
        for key, item in made.items():
            if key in self._children:
                item.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)
        (self.invisibleRootItem() if parent is None else self._item(parent)).addChildren(list(made.values()))
        self._items |= made
