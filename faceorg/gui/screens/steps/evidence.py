"""The evidence for a pair in plain words, and every feature beside it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from faceorg.grouping.features.explain import Features, explain
from faceorg.gui.widgets.controls import column, label, row, tooltip

_MARKS = {1: "+", 0: "·", -1: "−"}
_MOST_REASONS = 6


class Evidence(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.reasons = [label(wrap=True) for _ in range(_MOST_REASONS)]
        self._marks = [label() for _ in self.reasons]
        for mark in self._marks:
            mark.setFixedWidth(14)
            mark.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignHCenter)
        self.table = table = QTreeWidget()
        table.setAccessibleName("Features")
        table.setColumnCount(2)
        table.setHeaderHidden(True)
        table.setRootIsDecorated(False)
        table.setUniformRowHeights(True)
        table.setFrameShape(QFrame.Shape.NoFrame)
        table.header().setStretchLastSection(False)
        table.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        table.setColumnWidth(1, self.fontMetrics().horizontalAdvance("−000.00"))
        lines = (row(mark, words, gap=6) for mark, words in zip(self._marks, self.reasons, strict=True))
        layout = row(
            column(label("Evidence", "heading"), *lines, None, gap=6),
            column(label("Features", "heading"), table, gap=6),
            gap=20,
        )
        layout.setStretch(0, 6)
        layout.setStretch(1, 5)
        self.setLayout(layout)

    def show_features(self, features: Features) -> None:
        """The features that the words rest on come first, in the same order."""
        reasons = explain(features) if features else []
        for place, (mark, words) in enumerate(zip(self._marks, self.reasons, strict=True)):
            mark.setText(_MARKS[reasons[place].lean] if place < len(reasons) else "")
            words.setText(reasons[place].words if place < len(reasons) else "")
        names = list(dict.fromkeys([*(reason.feature for reason in reasons), *features]))
        if self.table.topLevelItemCount() != len(names):
            self.table.clear()
            self.table.addTopLevelItems([QTreeWidgetItem() for _ in names])
        font = self.font()
        for place, name in enumerate(names):
            item = self.table.topLevelItem(place)
            assert item
            font.setBold(place < len(reasons))
            shown = name.replace("smaller", "left").replace("larger", "right")
            item.setText(0, shown)
            item.setToolTip(0, tooltip(shown))
            item.setText(1, f"{features[name]:.2f}")
            item.setFont(1, font)
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
