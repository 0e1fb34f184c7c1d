"""The `Library` that the window's reads, writes and tasks are given."""

from collections.abc import Iterable
from pathlib import Path

from faceorg.library.agent.agent import Agent
from faceorg.library.browsing.browse import Browser
from faceorg.library.corrections import photos as edit_photos
from faceorg.library.library import Library
from faceorg.library.open_library import OpenLibrary
from faceorg.progress import Progress, silent


class WindowLibrary(Library):
    """One connection to the library, which shares its `Agent` with the window's other connections.

    It makes no backups, because the window does that on a thread of its own.
    """

    def __init__(self, path: Path, models: Path | None, agent: Agent) -> None:
        self._open = OpenLibrary(path, models, agent=agent, backs_up=False)
        self.open = self._open
        """The argument for functions of the library package that have no public method, such as `timeline`."""
        self.path = self.open.path
        self.browser = Browser(self.open.store)

    def rotate(self, photos: Iterable[int], degrees: int, *, progress: Progress = silent) -> None:
        """Turn photos without searching them. The backend does that afterwards, beside the write queue."""
        self.open.correct("turn", edit_photos.rotate, photos, degrees)
