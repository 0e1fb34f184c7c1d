"""Errors whose message is written for the user: it names the file and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager


class FaceorgError(Exception):
    """A problem that the user can put right. Commands and the window show the message without a traceback."""


class InputError(FaceorgError, ValueError):
    """A file or an argument that cannot be used."""


class Cancelled(FaceorgError):
    """Raised by a progress callback to stop a long job. Finished work is kept."""


def cause(error: BaseException) -> str:
    """Return why something failed, for the end of a message: "Permission denied", with no error number or path."""
    if isinstance(error, UnicodeEncodeError):
        return f"{error.object[:200]!a} cannot be written in {error.encoding}"
    stated = getattr(error, "strerror", None) or str(error)
    return stated or ("there is not enough memory" if isinstance(error, MemoryError) else type(error).__name__)


@contextmanager
def explained(
    what: str, raised: type[Exception] = FaceorgError, *, also: tuple[type[Exception], ...] = ()
) -> Iterator[None]:
    """Turn an `OSError`, or an error of a type in `also`, into `raised` with the message "<what>: <cause>."."""
    caught: tuple[type[Exception], ...] = (OSError, *also)
    try:
        yield
    except FaceorgError:
        raise  # it already has a message for the user
    except caught as error:
        raise raised(f"{what}: {cause(error)}.") from error
