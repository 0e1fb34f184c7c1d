"""The table of adds, removes and merges, and the user's own ratio of their times."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from faceorg.grouping.cost import ADD, MERGE, REMOVE
from faceorg.gui.screens.effort.wording import duration
from faceorg.gui.widgets.controls import column, label, row
from faceorg.library.learning.effort import FEWEST_TIMED, IDLE, Effort

_HEADS = ("", "Count", "Cost", "Time", "Time for one")
_RULE = (
    f"A correction’s time is shared equally among its operations. One made after a pause of over {IDLE} s is not timed."
)


class Operations(QWidget):
    def __init__(self) -> None:
        super().__init__()
        table = QGridLayout()
        table.setVerticalSpacing(6)
        self.cells = [[label() for _ in _HEADS] for _ in range(3)]
        for line, cells in enumerate([[label(head, "muted") for head in _HEADS], *self.cells]):
            for place, cell in enumerate(cells):
                table.addWidget(cell, line, place, Qt.AlignmentFlag.AlignRight if place else Qt.AlignmentFlag.AlignLeft)
        self.ratio, self.note = label(role="heading"), label(role="muted", wrap=True)
        yours = column(label("Your add : remove : merge", "muted"), self.ratio, gap=2)
        papers = column(label("The paper’s", "muted"), label(f"{ADD} : {REMOVE} : {MERGE}", "heading"), gap=2)
        self.setLayout(
            column(label("Operations", "heading"), table, row(yours, papers, None, gap=40), self.note, gap=12)
        )

    def fill(self, effort: Effort) -> None:
        for cells, each in zip(self.cells, effort.operations, strict=True):
            mean = "–" if each.seconds_each is None else f"{each.seconds_each:.1f} s"
            texts = each.kind.title(), f"{each.count:,}", f"{each.cost:,}", duration(each.seconds), mean
            for cell, text in zip(cells, texts, strict=True):
                cell.setText(text)
        if ratio := effort.ratio:
            self.ratio.setText(" : ".join(f"{part:.{1 if part >= 0.1 else 2}f}".removesuffix(".0") for part in ratio))
            self.note.setText(_RULE)
        else:
            self.ratio.setText("Too little to measure")
            self.note.setText(f"Each kind needs {FEWEST_TIMED} timed corrections. {_RULE}")
