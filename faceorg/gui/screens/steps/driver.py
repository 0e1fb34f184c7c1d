"""Works a walkthrough off the main thread, one command at a time, and hands the screen a scene after each."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from faceorg.arrays import Ints
from faceorg.grouping.episode.stepping import Offer, Stepper
from faceorg.grouping.policies.default import stakes
from faceorg.gui.backend.backend import Backend
from faceorg.gui.backend.jobs import Work
from faceorg.gui.widgets import words
from faceorg.library.library import Library
from faceorg.library.review import walkthrough
from faceorg.library.review.walkthrough import Applied, Walkthrough
from faceorg.progress import Progress

_JOB = "steps"
_MOST_WAITING = 3  # a key that is held down must not run on after its release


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
        self.busy = False
        self.running = False
        """True while a run is under way, which `pause` can stop."""
        self.replacing = False
        """True while the copy is being applied or made again."""
        self._backend = backend
        self._copy: Walkthrough | None = None
        self._waiting: deque[Callable[[], None]] = deque()

    def load(self, folder: Path | None) -> None:
        """Make a new copy of the library, or of one folder. If that fails, the old copy stays."""
        recommender = self.scene.recommender if self.scene else None

        def work(library: Library, _progress: Progress) -> Scene | None:
            self._copy = walkthrough.begin(library._open, folder, recommender)
            return self._look()

        self.stale, self.replacing = False, True
        self._queue(partial(self._start, work))
        self.changed.emit()

    def do(self, command: Callable[[Stepper], object]) -> None:
        if self._free and len(self._waiting) < _MOST_WAITING:
            self._command(lambda stepper, _progress: command(stepper))

    def run(self, *, until_unsure: bool) -> None:
        if self._free:
            self.running = True
            self._command(partial(Stepper.run, until_unsure=until_unsure))
            self.changed.emit()

    def pause(self) -> None:
        if self.running:
            self._backend.jobs.cancel(_JOB)

    def apply(self) -> None:
        if not (self._free and (copy := self._copy)):
            return

        def work(library: Library, progress: Progress) -> Applied:
            return walkthrough.apply(library._open, copy, progress)

        def done(applied: Applied) -> None:
            self._copy, self.busy = None, False
            self.load(copy.folder)
            self._backend.said.emit(_told(applied))

        self.replacing = True
        self._queue(partial(self._backend.run, _JOB, work, done, stopped=self._stopped))
        self.changed.emit()

    @property
    def _free(self) -> bool:
        return self._copy is not None and not (self.running or self.replacing)

    def _command(self, command: Callable[[Stepper, Progress], object]) -> None:
        def work(_library: Library, progress: Progress) -> Scene | None:
            assert self._copy
            command(self._copy.stepper, progress)
            return self._look()

        self._queue(partial(self._start, work))

    def _queue(self, start: Callable[[], None]) -> None:
        if self.busy:
            self._waiting.append(start)
        else:
            self.busy = True
            start()

    def _start(self, work: Work[Scene | None]) -> None:
        self._backend.jobs.start(_JOB, work, self._show, stopped=self._stopped)

    def _stopped(self) -> None:
        self._waiting.clear()
        self._show(self._look())

    def _show(self, scene: Scene | None) -> None:
        self.scene = scene
        if self._waiting:
            self._waiting.popleft()()
        else:
            self.busy = self.running = self.replacing = False
        self.changed.emit()

    def _look(self) -> Scene | None:
        if not (copy := self._copy):
            return None
        stepper, policy, pair = copy.stepper, copy.view.policy, None
        if offer := stepper.offer:
            features = dict(zip(policy.names, offer.features.tolist(), strict=True))
            chance, odds = float(policy.chances(offer.features[None])[0]), float(stakes(offer.features[None])[0])
            odds *= math.exp(policy.caution)
            pair = Pair(offer, copy.ids(offer.smaller), copy.ids(offer.larger), features, chance, odds / (1 + odds))
        overruled = [decision.overruled for decision in stepper.decisions]
        return Scene(pair, stepper.counts(), len(overruled), sum(overruled), stepper.recommender, copy.folder)


def _told(applied: Applied) -> str:
    told = f"Applied: {words.counted(applied.moved, 'face')} moved"
    if applied.decisions:
        told += f", and {words.counted(applied.decisions, 'decision')} of yours kept to learn from"
    if applied.outdated:
        told += f". Left as corrected meanwhile: {words.counted(applied.outdated, 'face')}"
    return f"{told}."
