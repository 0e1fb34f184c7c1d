"""Step by step: watch the agent group a copy of the library, overrule it, and apply the outcome."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QComboBox, QFileDialog

from faceorg.grouping.episode.stepping import Stepper
from faceorg.grouping.recommenders import RECOMMENDERS
from faceorg.gui.backend.backend import Backend
from faceorg.gui.screens.steps.driver import Driver, Scene
from faceorg.gui.screens.steps.panes import CountPlot, Evidence, PairPane
from faceorg.gui.shell.screen import Screen
from faceorg.gui.widgets import theme, words
from faceorg.gui.widgets.controls import PAGE, Line, action, button, column, label, row, tooltip
from faceorg.text import counted

_SPEEDS = (0.5, 1, 2, 5, 20)  # steps a second


class StepsScreen(Screen):
    def __init__(self, backend: Backend) -> None:
        super().__init__(backend)
        self.driver = Driver(backend, self)
        self.playing = False
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._tick)
        self._make_actions()
        self._make_choices()
        self._deciding = [button(each) for each in (self.overrule, self.same, self.different)]
        self.pair, self.evidence, self.plot = PairPane(backend, *self._deciding), Evidence(), CountPlot()
        self.summary, self._count = Line("muted"), label("Groups", "heading")
        self.setLayout(self._arranged())
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.driver.changed.connect(self._refresh)
        backend.changed.connect(self._outdate)
        backend.reloaded.connect(self._outdate)
        self._refresh()

    def unsaved(self) -> str:
        decisions = self.driver.scene.decisions if self.driver.scene and not self.driver.applying else 0
        return f"You have not applied {counted(decisions, 'decision')} made in Steps." if decisions else ""

    def showEvent(self, event: QShowEvent) -> None:
        self._catch_up()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()
        self._enable()

    def _make_actions(self) -> None:
        driver = self.driver
        self.back = action(self, "Back", lambda: driver.do(Stepper.back), "Left", icon="step-back")
        self.back.triggered.connect(self._timer.stop)
        self.step = action(self, "Step", lambda: driver.do(Stepper.step), "Right", icon="step")
        self.play = action(self, "Play", self._play_or_pause, "Space", icon="play")
        self.unsure = action(self, "Until unsure", lambda: self._run(until_unsure=True), "U", icon="unsure")
        self.end = action(self, "To the end", lambda: self._run(until_unsure=False), "End", icon="end")
        self.overrule = action(self, "Overrule", lambda: self._decide(None), "O")
        self.same = action(self, "Same person  (Y)", lambda: self._decide(True), "Y")
        self.different = action(self, "Different people  (N)", lambda: self._decide(False), "N")
        self.folder = action(self, "Choose a folder…", self._choose_folder, "F", icon="folder")
        self.everything = action(self, "Whole library", lambda: driver.load(None), "L", icon="people")
        self.discard = action(self, "Discard", self._load, "Ctrl+Backspace")
        self.apply = action(self, "Apply", driver.apply, "Ctrl+Return", "Ctrl+Enter")
        for each in (self.overrule, self.same, self.different, self.apply):
            each.setAutoRepeat(False)

    def _make_choices(self) -> None:
        self.recommender = _choice("Recommender", "R", RECOMMENDERS)
        self.recommender.activated.connect(self._use)
        self.speed = _choice("Speed", "+ and -", (f"{speed:g} a second" for speed in _SPEEDS))
        self.speed.currentIndexChanged.connect(lambda index: self._timer.setInterval(round(1000 / _SPEEDS[index])))
        self.speed.setCurrentIndex(1)
        self.mine = QCheckBox("I decide every step")
        self.mine.setToolTip(tooltip("Record a demonstration for the agent to learn from  (D)"))
        self.mine.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.mine.toggled.connect(self._enable)
        action(self, "I decide every step", self.mine.toggle, "D")
        action(self, "Next recommender", self._next_recommender, "R")
        action(self, "Faster", lambda: self._change_speed(1), "+", "=")
        action(self, "Slower", lambda: self._change_speed(-1), "-")

    def _arranged(self) -> QBoxLayout:
        scope = button(self.everything, "quiet"), button(self.folder, "quiet")
        top = row(
            label("Step by step", "title"), None, *scope, button(self.discard), button(self.apply, "primary"), gap=8
        )
        play = button(self.play)
        play.setMinimumWidth(90)
        moves = button(self.back), play, button(self.step), button(self.unsure), button(self.end)
        choices = row(self.mine, None, label("Recommender", "muted"), self.recommender, gap=8)
        controls = column(row(*moves, self.speed, None, gap=8), choices, gap=6)
        chart = column(self._count, self.plot, gap=6)
        chart.setStretch(1, 1)
        below = row(self.evidence, chart, gap=20)
        below.setStretch(0, 3)
        below.setStretch(1, 1)
        layout = column(column(top, self.summary, gap=2), controls, self.pair, below, gap=14, margins=PAGE)
        layout.setStretch(2, 6)
        layout.setStretch(3, 5)
        return layout

    def _refresh(self) -> None:
        scene = self.driver.scene
        pair = None if self.driver.replacing or self.driver.running or not scene else scene.pair
        if pair:
            self.pair.show_pair(pair)
            self.overrule.setIconText(f"Overrule: {'keep apart' if pair.offer.merge else 'merge'}  (O)")
        else:
            self.pair.show_message(*self._message())
        self.evidence.show_features(pair.features if pair else {})
        if scene:
            self.plot.show_counts(scene.counts)
            self._count.setText(counted(int(scene.counts[-1]), "group"))
            self.summary.setText(_summary(scene))
            self.recommender.setCurrentIndex(list(RECOMMENDERS).index(scene.recommender))
        self._enable()
        self._catch_up()

    def _message(self) -> tuple[str, str]:
        if self.driver.running or self.driver.replacing:
            return "Working…", "Space pauses." if self.driver.running else ""
        if self.driver.scene is None:
            return "No faces", "Add a folder of photos first."
        if not self.driver.scene.steps:
            return "No pairs", "No two groups here are alike enough to compare, apart from those that you have settled."
        return "Finished", "No pair is left. Apply these groups to your library, step back, or discard them."

    def _enable(self) -> None:
        scene, mine, running = self.driver.scene, self.mine.isChecked(), self.driver.running
        free = not (running or self.driver.replacing)
        going, begun = bool(free and scene and scene.pair), bool(free and scene and scene.steps)
        if mine or not going:
            self._timer.stop()
        for each in (self.step, self.unsure, self.end, self.overrule):
            each.setEnabled(going and not mine)
        for each in (self.same, self.different):
            each.setEnabled(going and mine)
        for each in (self.back, self.discard, self.apply):
            each.setEnabled(begun)
        for choice in self._deciding:
            choice.setVisible(choice.defaultAction().isEnabled())
        may_leave = free and not (scene and scene.decisions)  # a new copy would lose the decisions
        self.folder.setEnabled(may_leave)
        self.everything.setEnabled(bool(may_leave and scene and scene.folder))
        self.play.setEnabled(running or (going and not mine))
        if (playing := running or self._timer.isActive()) != self.playing:
            self.playing = playing
            self.play.setText("Pause" if playing else "Play")
            self.play.setIconText(self.play.text())
            theme.set_icon(self.play, "pause" if playing else "play")

    def _play_or_pause(self) -> None:
        if self.driver.running:
            self.driver.pause()
        elif self._timer.isActive():
            self._timer.stop()
        else:
            self._timer.start()
        self._enable()

    def _tick(self) -> None:
        if not self.driver.busy:
            self.driver.do(Stepper.step)

    def _run(self, *, until_unsure: bool) -> None:
        self._timer.stop()
        self.driver.run(until_unsure=until_unsure)

    def _decide(self, merge: bool | None) -> None:
        """Merge the pair or keep it apart; None does the opposite of the agent.

        The key is ignored while the next pair is loading, or it would decide a pair that the user has not seen.
        """
        self._timer.stop()
        if not self.driver.busy:
            self.driver.do(Stepper.overrule if merge is None else lambda stepper: stepper.decide(merge))

    def _use(self, index: int) -> None:
        recommender = list(RECOMMENDERS)[index]
        self.driver.do(lambda stepper: stepper.use(recommender))

    def _next_recommender(self) -> None:
        self._use((self.recommender.currentIndex() + 1) % len(RECOMMENDERS))

    def _change_speed(self, by: int) -> None:
        self.speed.setCurrentIndex(min(max(self.speed.currentIndex() + by, 0), len(_SPEEDS) - 1))

    def _choose_folder(self) -> None:
        self._timer.stop()
        start = next(iter(self.backend.folders()), Path.home())
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of the library", str(start)):
            self.driver.load(Path(folder))

    def _outdate(self) -> None:
        self.driver.stale = True
        self._catch_up()

    def _catch_up(self) -> None:
        """Copy the library again if it has changed and no step has been taken yet."""
        scene = self.driver.scene
        if self.driver.stale and self.isVisible() and not self.driver.busy and not (scene and scene.steps):
            self._load()

    def _load(self) -> None:
        self.driver.load(self.driver.scene.folder if self.driver.scene else None)


def _choice(name: str, keys: str, items: Iterable[str]) -> QComboBox:
    made = QComboBox()
    made.addItems(list(items))
    made.setAccessibleName(name)
    made.setToolTip(tooltip(f"{name}  ({keys})"))
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def _summary(scene: Scene) -> str:
    parts = [f"A copy of {words.shown(scene.folder.name) if scene.folder else 'your library'}"]
    parts.append(counted(scene.steps, "step") if scene.steps else "nothing changes until you apply it")
    if (scene.counts[1:] > scene.counts[:-1]).any():
        parts.append("the agent took doubtful faces out for a second look")
    if scene.decisions:
        parts.append(f"you decided {scene.decisions:,}, and overruled {scene.overruled:,}")
    return "  ·  ".join(parts)
