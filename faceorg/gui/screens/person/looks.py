"""How a person's grid looks: faces or photos, their order, and their size."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QSizePolicy, QSlider, QWidget

from faceorg.gui.widgets.controls import action, row, tooltip


class Looks(QWidget):
    reshaped = Signal()
    reordered = Signal()

    def __init__(self, keys: QWidget) -> None:
        """Its keys work anywhere inside `keys`."""
        super().__init__()
        self.kind = _choice(keys, "Faces or whole photos", "P", "Faces", "Whole photos")
        self.order = _choice(keys, "Change the order", "O", "By date", "Least certain first")
        self.side = slider = QSlider(Qt.Orientation.Horizontal)
        slider.setAccessibleName("Size")
        slider.setToolTip(tooltip("Size  (+ and -)"))
        slider.setRange(56, 224)
        slider.setValue(112)
        slider.setSingleStep(8)
        slider.setPageStep(28)
        slider.setFixedWidth(96)
        slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        action(keys, "Larger faces", lambda: slider.setValue(slider.value() + slider.pageStep()), "+", "=")
        action(keys, "Smaller faces", lambda: slider.setValue(slider.value() - slider.pageStep()), "-")
        self.setLayout(row(self.kind, self.order, slider, gap=8))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.kind.currentIndexChanged.connect(self.reshaped)
        slider.valueChanged.connect(self.reshaped)
        self.order.currentIndexChanged.connect(self.reordered)

    @property
    def whole_photos(self) -> bool:
        return self.kind.currentIndex() == 1

    @property
    def doubtful_first(self) -> bool:
        return self.order.currentIndex() == 1


def _choice(keys: QWidget, name: str, key: str, one: str, other: str) -> QComboBox:
    box = QComboBox()
    box.addItems([one, other])
    box.setAccessibleName(name)
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    box.setToolTip(action(keys, name, lambda: box.setCurrentIndex(1 - box.currentIndex()), key).toolTip())
    return box
