"""What the code behind `Library` shares: the store, the journal and the agent."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from faceorg.library.agent.agent import Agent
from faceorg.library.agent.examples import store_examples
from faceorg.library.journal.journal import Journal
from faceorg.library.records import Change
from faceorg.library.store import backups
from faceorg.library.store.database import Catalogue
from faceorg.library.store.thumbnails import Thumbnails


class OpenLibrary:
    """One connection to a library's folder, for one thread at a time. Several may share an `agent`.

    With `backs_up`, closing after a correction makes a backup if the last one is old.
    """

    def __init__(
        self, path: Path, models: Path | None = None, *, agent: Agent | None = None, backs_up: bool = True
    ) -> None:
        self.path, self.models, self.backs_up = path.expanduser().absolute(), models, backs_up
        self.store = Catalogue(self.path)
        self.thumbnails = Thumbnails(self.path)
        self.agent = agent or Agent()
        self.journal = Journal(self.store, lambda edit, number: store_examples(edit, number, self.agent))
        self.listeners: list[Callable[[Change], None]] = self.journal.listeners
        """Each is told what every writer changed, after the commit and on the writer's thread."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self.backs_up and self.journal.used:
            self.backs_up = False
            backups.keep_up(self.store.file)
        self.thumbnails.close()
        self.store.close()
