"""The callback through which a long job reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total); total is 0 while unknown. It may block to pause, or raise `Cancelled`."""


def silent(stage: str, done: int, total: int) -> None:
    """Ignore all progress. This is the default callback."""
