"""Runs the user's commands on a walkthrough in the background, and gives the screen a scene afterwards.

A walkthrough is a copy in memory, so its commands are tasks. Only applying it writes, through the write queue.
"""

import math
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from faceorg.arrays import Ints
from faceorg.grouping.episode.stepping import Offer, Stepper
from faceorg.grouping.policies.default import stakes
from faceorg.gui.backend.backend import Backend
from faceorg.gui.backend.window_library import WindowLibrary
from faceorg.library.review import walkthrough
from faceorg.library.review.walkthrough import Applied, Walkthrough
from faceorg.progress import Progress, silent
from faceorg.text import counted

_JOB = "steps"
_MOST_WAITING = 3  # a key that is held down must not run on after its release

_Command = Callable[[WindowLibrary, Progress], object]


@dataclass(frozen=True, eq=False)
class Pair:
    offer: Offer
    smaller: list[int]
    larger: list[int]
    features: dict[str, float]
    chance: float
    """The chance that the two groups are one person."""
    needed: float
    """The chance above which a merge is expected to save cost."""


@dataclass(frozen=True, eq=False)
class Scene:
    """A snapshot of all that the screen shows. It shares no data with the background task."""

    pair: Pair | None
    counts: Ints
    decisions: int
    overruled: int
    recommender: str
    folder: Path | None

    @property
    def steps(self) -> int:
        return len(self.counts) - 1


class Driver(QObject):
    changed = Signal()

    def __init__(self, backend: Backend, parent: QObject) -> None:
        super().__init__(parent)
        self.scene: Scene | None = None
        self.stale = True
        """True if the library has changed since the copy was made."""
        self.applying = False
        self.running = False
        """True while a run is under way, which `pause` can stop."""
        self.replacing = False
        """True while the copy is being applied or made again."""
        self._backend = backend
        self._copy: Walkthrough | None = None
        self._commands: deque[_Command] = deque()
        self._copy_lock = threading.RLock()

    @property
    def busy(self) -> bool:
        return self.applying or self._backend.running(_JOB)

    def load(self, folder: Path | None) -> None:
        """Make a new copy of the library, or of one folder. If that fails, the old copy stays."""
        recommender = self.scene.recommender if self.scene else None

        def begin(library: WindowLibrary, _progress: Progress) -> None:
            self._copy = walkthrough.begin(library.open, folder, recommender)

        self.stale, self.replacing = False, True
        self._add(begin)
        self.changed.emit()

    def do(self, command: Callable[[Stepper], object]) -> None:
        if self._free and (copy := self._copy) and len(self._commands) < _MOST_WAITING:
            self._add(lambda _library, _progress: command(copy.stepper))

    def run(self, *, until_unsure: bool) -> None:
        if self._free and (copy := self._copy):
            self.running = True
            self._add(lambda _library, progress: copy.stepper.run(progress, until_unsure=until_unsure))
            self.changed.emit()

    def pause(self) -> None:
        if self.running:
            self._backend.cancel(_JOB)

    def apply(self) -> None:
        """Queue the write at once, so that an undo pressed next comes after it. It waits for earlier commands."""
        if not (self._free and (copy := self._copy)):
            return

        def write(library: WindowLibrary) -> Applied:
            with self._copy_lock:
                self._run_commands(library, silent)
                applied = walkthrough.apply(library.open, copy, silent)
                self._copy = None
            return applied

        def done(applied: Applied) -> None:
            self.applying = False
            self.load(copy.folder)
            self._backend.said.emit(_told(applied))

        def failed() -> None:
            self.applying = False
            self._stopped()

        self.applying = self.replacing = True
        self.changed.emit()
        self._backend.correct(write, done, failed=failed)

    @property
    def _free(self) -> bool:
        return not (self.running or self.replacing)

    def _add(self, command: _Command) -> None:
        self._commands.append(command)
        if not self.busy:
            self._start()

    def _start(self) -> None:
        self._backend.start_task(_JOB, self._run_commands, self._show, stopped=self._stopped)

    def _run_commands(self, library: WindowLibrary, progress: Progress) -> Scene | None:
        with self._copy_lock:
            for _ in range(len(self._commands)):  # not those added meanwhile, or a held key would show nothing
                self._commands.popleft()(library, progress)
            return self._look()

    def _stopped(self) -> None:
        if not self.applying:
            with self._copy_lock:
                self._commands.clear()
                scene = self._look()
            self._show(scene)

    def _show(self, scene: Scene | None) -> None:
        if self.applying:
            return
        self.scene = scene
        if self._commands:
            self._start()
        else:
            self.running = self.replacing = False
        self.changed.emit()

    def _look(self) -> Scene | None:
        if not (copy := self._copy):
            return None
        stepper, policy, pair = copy.stepper, copy.view.policy, None
        if offer := stepper.offer:
            features = dict(zip(policy.names, offer.features[: len(policy.names)].tolist(), strict=True))
            chance, odds = float(policy.chances(offer.features[None])[0]), float(stakes(offer.features[None])[0])
            odds *= math.exp(policy.caution)
            pair = Pair(offer, copy.ids(offer.smaller), copy.ids(offer.larger), features, chance, odds / (1 + odds))
        overruled = [decision.overruled for decision in stepper.decisions]
        return Scene(pair, stepper.counts(), len(overruled), sum(overruled), stepper.recommender, copy.folder)


def _told(applied: Applied) -> str:
    told = f"Applied: {counted(applied.moved, 'face')} moved"
    if applied.decisions:
        told += f", and {counted(applied.decisions, 'decision')} of yours kept to learn from"
    if applied.outdated:
        told += f". Left as corrected meanwhile: {counted(applied.outdated, 'face')}"
    return f"{told}."
