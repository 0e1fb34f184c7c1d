"""The `Library` that the window's reads, writes and tasks are given."""

from pathlib import Path

from faceorg.library.agent.agent import Agent
from faceorg.library.browsing.browse import Browser
from faceorg.library.library import Library
from faceorg.library.open_library import OpenLibrary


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
