"""glibc keeps what a thread freed for that thread alone, which after big jobs is hundreds of megabytes."""

import ctypes
import sys

_ARENA_MAX = -8


def share() -> None:
    """Make all threads draw on one heap."""
    _call("mallopt", _ARENA_MAX, 1)


def give_back() -> None:
    _call("malloc_trim", 0)


def _call(name: str, *values: int) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*values)
