"""Works a walkthrough off the main thread, one command at a time, and hands the screen a scene after each."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from faceorg.grouping.album import Ints
from faceorg.grouping.stepping import Offer, Stepper
from faceorg.gui import words
from faceorg.gui.gateway import Gateway
from faceorg.gui.jobs import Work
from faceorg.library import walkthrough
from faceorg.library.library import Library
from faceorg.library.walkthrough import Applied, Walkthrough
from faceorg.progress import Progress

_JOB = "steps"
_MOST_WAITING = 3  # a key that is held down must not run on after its release


@dataclass(frozen=True, eq=False)
class Pair:
    offer: Offer
    guest: list[int]
    host: list[int]
    features: dict[str, float]
    chance: float
    """That the two are one person."""


@dataclass(frozen=True, eq=False)
class Scene:
    """All that the screen shows. It shares nothing that a job may change."""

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

    def __init__(self, gateway: Gateway, parent: QObject) -> None:
        super().__init__(parent)
        self.scene: Scene | None = None
        self.running = False
        """A run is under way, which `pause` can stop."""
        self.replacing = False
        """The copy is being applied or made anew, and takes no commands."""
        self._gateway = gateway
        self._copy: Walkthrough | None = None
        self._waiting: deque[Callable[[Stepper], object]] = deque()

    @property
    def busy(self) -> bool:
        return self._gateway.jobs.running(_JOB)

    def load(self, folder: Path | None) -> None:
        """If it fails, the old copy stays."""
        recommender = self.scene.recommender if self.scene else None

        def work(library: Library, _progress: Progress) -> Scene | None:
            self._copy = walkthrough.begin(library, folder, recommender)
            return self._look()

        self._waiting.clear()
        self.replacing = True
        self._start(work)
        self.changed.emit()

    def do(self, command: Callable[[Stepper], object]) -> None:
        if self._copy and not (self.running or self.replacing) and len(self._waiting) < _MOST_WAITING:
            self._waiting.append(command)
            self._next()

    def run(self, *, until_unsure: bool) -> None:
        if not (copy := self._copy) or self.busy:
            return

        def work(_library: Library, progress: Progress) -> Scene | None:
            copy.stepper.run(progress, until_unsure=until_unsure)
            return self._look()

        self.running = True
        self._start(work)
        self.changed.emit()

    def pause(self) -> None:
        if self.running:
            self._gateway.jobs.cancel(_JOB)

    def apply(self) -> None:
        if not (copy := self._copy) or self.busy:
            return

        def done(applied: Applied) -> None:
            self.load(copy.folder)
            self._gateway.reload()
            self._gateway.said.emit(_told(applied))

        self.replacing = True
        self._gateway.jobs.start(
            _JOB, lambda library, progress: walkthrough.apply(library, copy, progress), done, stopped=self._stopped
        )
        self.changed.emit()

    def _next(self) -> None:
        if self.busy or not self._waiting or not (copy := self._copy):
            return
        command = self._waiting.popleft()

        def work(_library: Library, _progress: Progress) -> Scene | None:
            command(copy.stepper)
            return self._look()

        self._start(work)

    def _start(self, work: Work[Scene | None]) -> None:
        self._gateway.jobs.start(_JOB, work, self._show, stopped=self._stopped)

    def _stopped(self) -> None:
        self._waiting.clear()
        self._show(self._look())

    def _show(self, scene: Scene | None) -> None:
        self.scene, self.running, self.replacing = scene, False, False
        self._next()
        self.changed.emit()

    def _look(self) -> Scene | None:
        if not (copy := self._copy):
            return None
        stepper, policy, pair = copy.stepper, copy.view.policy, None
        if offer := stepper.offer:
            features = dict(zip(policy.names, offer.features.tolist(), strict=True))
            chance = float(policy.chances(offer.features[None])[0])
            pair = Pair(offer, copy.ids(offer.guest), copy.ids(offer.host), features, chance)
        overruled = [decision.overruled for decision in stepper.decisions]
        return Scene(pair, stepper.counts(), len(overruled), sum(overruled), stepper.recommender, copy.folder)


def _told(applied: Applied) -> str:
    told = f"Applied: {words.counted(applied.moved, 'face')} moved"
    if applied.decisions:
        told += f", and {words.counted(applied.decisions, 'decision')} of yours kept to learn from"
    if applied.outdated:
        told += f". Left as corrected meanwhile: {words.counted(applied.outdated, 'face')}"
    return f"{told}."
