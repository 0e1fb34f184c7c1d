"""The window's one door to the library. No other module of the GUI touches a private part of `Library`.

- Every correction goes through `write`, or through `run` if it is slow. They own errors.
- Views refresh from two signals: `changed`, with the journal's record of a step, and `reloaded`.
- A read that grows with the library goes through `read`, off the main thread. The rest are by id.
"""

import threading
from collections.abc import Callable, Hashable, Iterable
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from faceorg.errors import FaceorgError
from faceorg.gui.backend.jobs import Jobs, Work
from faceorg.gui.backend.pictures import Pictures
from faceorg.library.agent.agent import Agent
from faceorg.library.browsing.browse import Browser, gallery_order
from faceorg.library.corrections.boxes import recut
from faceorg.library.library import Library
from faceorg.library.records import Change, Correction, Face, FaceId, PersonSummary
from faceorg.library.review import questions as review
from faceorg.library.store.database import Catalogue
from faceorg.progress import Progress, silent

T = TypeVar("T")


class Backend(QObject):
    changed = Signal(object)
    """A correction, undo or redo was made. Carries its `Change`; `people` is already up to date."""
    reloaded = Signal()
    """Anything may have changed, as after a scan."""
    said = Signal(str)
    failed = Signal(str)
    person_wanted = Signal(int)
    """Asks the window to show this person."""
    photo_wanted = Signal(int, object)
    """Asks the window to open this photo in the viewer. With it comes the list of photos to step through."""
    _corrected = Signal(object)

    def __init__(self, path: Path, models: Path | None = None) -> None:
        super().__init__()
        self._agent = Agent(waits=False)
        open_library = partial(self._open, path, models)
        self._library = open_library()
        self._library._open.journal.listeners.append(self._follow)
        self._corrected.connect(self._follow, Qt.ConnectionType.QueuedConnection)
        self._revision = 0
        self._closed = False
        self._last_runs: dict[Hashable, threading.Event] = {}
        self.path = self._library.path
        self.jobs = Jobs(open_library, self)
        self.jobs.failed.connect(self.failed)
        self.face_pictures = Pictures(self._library._open.thumbnails.face, self)
        self.photo_pictures = Pictures(self._library._open.thumbnails.photo, self)
        self.people: dict[int, PersonSummary] = {}
        """Everyone, in gallery order."""
        self.alone = 0
        """How many faces are on their own."""

    def close(self) -> None:
        self._closed = True
        self.jobs.close()
        self.face_pictures.close()
        self.photo_pictures.close()
        self._library.close()

    def write(self, correct: Callable[[Library], T], success: str = "") -> T | None:
        """Make a correction. If the library refuses, the user is told why, and the result is None."""
        try:
            result = correct(self._library)
        except FaceorgError as error:
            self.failed.emit(str(error))
            return None
        if success:
            self.said.emit(success)
        return result

    def run(
        self,
        key: Hashable,
        work: Work[T],
        done: Callable[[T], object],
        *,
        progress: Progress = silent,
        stopped: Callable[[], object] = lambda: None,
    ) -> None:
        """Call `work(library, progress)` as a job that may make corrections. `changed` tells of each before `done`.

        Runs with the same key take turns, and none outdates another. Closing waits for them all, and stops one
        only where it reports progress. If one fails, the user is told why, and `stopped` is called.
        """
        earlier, finished = self._last_runs.get(key), threading.Event()
        self._last_runs[key] = finished

        def in_turn(library: Library, report: Progress) -> T:
            try:
                if earlier:
                    earlier.wait()
                self._enlist(library)
                return work(library, report)
            finally:
                finished.set()

        def give_up() -> None:
            finished.set()  # the library may not even have opened
            stopped()

        self.jobs.start(finished, in_turn, done, progress=progress, stopped=give_up)

    def running(self, key: Hashable) -> bool:
        """Whether the latest `run` with this key has yet to call back."""
        return key in self._last_runs and self.jobs.running(self._last_runs[key])

    def read(self, key: Hashable, query: Callable[[Browser], T], done: Callable[[T], object]) -> None:
        """Run a query as a job. If a correction overtakes it, it runs again: `done` never sees the past."""

        def consistently(library: Library) -> T:
            with library._open.store.transaction(write=False):
                return query(Browser(library._open.store))

        self.query(key, consistently, done)

    def query(self, key: Hashable, query: Callable[[Library], T], done: Callable[[T], object]) -> None:
        """`read`, for a function of the library package that takes the whole `Library`."""
        revision = self._revision

        def deliver(result: T) -> None:
            if revision == self._revision:
                done(result)
            else:
                self.query(key, query, done)

        self.jobs.start(key, lambda library, _: query(library), deliver)

    def peek(self, query: Callable[[Library], T]) -> T:
        """A read by id, on the main thread."""
        return query(self._library)

    def reload(self) -> None:
        """Call at the start, and after a job has written to the library."""
        self.read("people", lambda browser: (browser.summaries(), browser.count(alone=True)), self._adopt)

    def face(self, face: int) -> Face | None:
        return next(iter(self._library.faces([face])), None)

    def owners(self, faces: Iterable[int]) -> dict[FaceId, int | None]:
        return Browser(self._library._open.store).owners(faces)

    def folders(self) -> list[Path]:
        return Browser(self._library._open.store).folders()

    def next_undo(self) -> Correction | None:
        return self._library._open.journal.next_undo()

    def next_redo(self) -> Correction | None:
        return self._library._open.journal.next_redo()

    def cost(self) -> int:
        return self._library._open.journal.cost()

    def skipped(self) -> int:
        """How many faces the review leaves out until they are brought back."""
        return review.skipped(self._library._open.store)

    @staticmethod
    def latest(library: Library) -> Correction | None:
        """`next_undo`, for a job."""
        return library._open.journal.next_undo()

    def _open(self, path: Path, models: Path | None) -> Library:
        """All share one agent, so what a job loads is there for the main thread."""
        library = Library(path, models=models)
        library._open.agent = self._agent
        library._open.listeners.clear()  # remaking a thumbnail decodes a photo, so `_follow` makes it a job
        library._open.backs_up = False  # the window does that on a thread of its own, so that no job waits for it
        return library

    def _enlist(self, library: Library) -> None:
        """A job's corrections reach the views, and are timed on the same clock as those of the main thread."""
        ours, theirs = self._library._open.journal, library._open.journal
        theirs._last_action = ours._last_action

        def announce(change: Change) -> None:
            ours._last_action = theirs._last_action
            self._corrected.emit(change)

        theirs.listeners.append(announce)

    def _adopt(self, found: tuple[list[PersonSummary], int]) -> None:
        people, self.alone = found
        self.people = {person.id: person for person in people}
        self.face_pictures.retry_missing()
        self.photo_pictures.retry_missing()
        self.reloaded.emit()
        if not self.jobs.running("agent"):
            self.jobs.start("agent", lambda library, _: self._agent.view(library._open.store), lambda _: None)

    def _follow(self, change: Change) -> None:
        if self._closed:
            return
        self._revision += 1
        browser = Browser(self._library._open.store)
        people = [person for person in self.people.values() if person.id not in change.people]
        people += browser.summaries(change.people)
        self.people = {person.id: person for person in sorted(people, key=gallery_order)}
        self.alone = browser.count(alone=True)
        while self._agent.chores:
            chore = self._agent.chores.popleft()
            self.run("chores", partial(_do, chore), lambda _: None)
        if change.boxes:
            self.run(
                "recut",
                lambda library, _: recut(library._open, change.boxes),
                lambda _: self.face_pictures.drop(change.boxes),
            )
        self.changed.emit(change)


def _do(chore: Callable[[Catalogue], None], library: Library, _progress: Progress) -> None:
    chore(library._open.store)
