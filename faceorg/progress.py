"""How a long job reports to whoever started it."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with (stage, done, total); total is 0 while unknown. It may block to pause, or raise `Cancelled`."""


def silent(stage: str, done: int, total: int) -> None:
    """The progress callback of a caller who is not watching."""
