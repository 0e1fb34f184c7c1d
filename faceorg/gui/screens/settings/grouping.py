"""The settings for how faces are grouped: the model pack, and the agent's caution."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.settings.folders import choose_folder
from faceorg.gui.screens.settings.section import Section
from faceorg.gui.shell.scan_strip import ScanStrip
from faceorg.gui.widgets.controls import Line, action, button, label, row
from faceorg.gui.widgets.packs import PackChoice
from faceorg.library import settings
from faceorg.library.library import Library

_MODELS = "A change describes every face again, in the background. Names and corrections are kept."
_CAUTION = "How sure the agent must be before it joins faces, from now on. Groups that it has made stay."
_LEVELS = (
    "Bold: the fewest groups, and the most mistakes to take out",
    "Bolder: fewer groups to merge, more mistakes",
    "Balanced, as the agent was trained",
    "More careful: fewer mistakes, more groups to merge",
    "Careful: the fewest mistakes, and the most groups to merge",
)
_MIDDLE = len(_LEVELS) // 2
_STEP = settings.MOST_CAUTION / _MIDDLE


class Models(Section):
    def __init__(self, backend: Backend, scans: ScanStrip) -> None:
        super().__init__()
        self._backend, self._scans = backend, scans
        self._packs: tuple[str | None, str | None] | None = None
        self.choice, self.state = PackChoice(), Line()
        self.use = action(self, "Use this pack", lambda: scans.use_pack(self.choice.chosen or ""), "Return", "Enter")
        self.own = action(self, "Use a folder…", self._use_folder)
        self.give_up = action(self, "Give up the change", lambda: scans.use_pack(backend.peek(Library.pack) or ""))
        self._give_up = button(self.give_up)
        buttons = row(self.state, self._give_up, button(self.own), button(self.use), gap=8)
        self.lay_out("Face models", _MODELS, self.choice, buttons)
        self.choice.changed.connect(self._enable)

    def refresh(self) -> None:
        pack, coming = packs = self._backend.peek(Library.pack), self._backend.peek(Library.next_pack)
        if packs != self._packs:
            self._packs = packs
            self.choice.choose(coming or pack)
        state = f"In use: {pack}." if pack else "None is in use yet."
        self.state.setText(state + (f" The change to {coming} is unfinished." if coming else ""))
        self._give_up.setVisible(bool(pack and coming) and not self._scans.busy)
        self._enable()

    def _enable(self) -> None:
        pack, coming = self._packs or (None, None)
        self.use.setEnabled(self.choice.chosen not in (None, pack) and not self._scans.busy)
        self.use.setIconText("Resume" if coming and coming == self.choice.chosen else "Use this pack")
        self.own.setEnabled(not self._scans.busy)

    def _use_folder(self) -> None:
        if folder := choose_folder(self, "Choose a folder with a detector and an embedder"):
            self._scans.use_pack(Path(folder))


class Caution(Section):
    def __init__(self, backend: Backend) -> None:
        super().__init__()
        self._backend = backend
        self.slider, self.level = QSlider(Qt.Orientation.Horizontal), label(wrap=True)
        self.slider.setAccessibleName("Caution")
        self.slider.setRange(-_MIDDLE, _MIDDLE)
        self.slider.setPageStep(1)
        self.slider.setTracking(False)
        self.slider.valueChanged.connect(self._save)
        ends = row(label("Bold", "muted"), self.slider, label("Careful", "muted"), gap=12)
        self.lay_out("Caution", _CAUTION, ends, self.level)

    def refresh(self) -> None:
        self.slider.blockSignals(True)
        self.slider.setValue(round(self._backend.peek(Library.caution) / _STEP))
        self.slider.blockSignals(False)
        self.level.setText(_LEVELS[self.slider.value() + _MIDDLE])

    def _save(self, level: int) -> None:
        self._backend.write(lambda library: library.set_caution(level * _STEP))
        self.refresh()
        self._backend.reload()
