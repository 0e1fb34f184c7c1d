"""Reading and writing our own files: whole or not at all, and never by unpickling."""

import os
import secrets
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from faceorg.errors import FaceorgError, InputError

Arrays = dict[str, NDArray[Any]]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    try:
        if path.is_char_device() or path.is_fifo():  # standard output, say: there is nothing to replace
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        partial = target.parent / f".faceorg-{secrets.token_hex(6)}.part"
        try:
            with partial.open("xb") as file:
                yield file
            put_in_place(partial, target, target.stat().st_mode if target.is_file() else None)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise FaceorgError(f"Cannot write {path}: {error.strerror or error}.") from error


def put_in_place(complete: Path, target: Path, mode: int | None = None) -> None:
    """Rename a closed file, so that even after a power cut `target` is the whole of the old file or of the new."""
    with complete.open("r+b") as file:
        os.fsync(file.fileno())
    if mode is not None:
        complete.chmod(mode)
    complete.replace(target)
    with suppress(OSError):  # not every system can flush a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def read_arrays(path: Path, what: str) -> Arrays:
    """The arrays of an .npz file. `what` names it in errors: "album", say."""
    try:
        with path.open("rb") as file:
            if not zipfile.is_zipfile(file):
                raise ValueError("it is not an .npz file, or was cut short")
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                return {name: np.asarray(archive[name]) for name in archive.files}
    except OSError as error:
        raise InputError(f"Cannot read the {what} {path}: {error.strerror or error}.") from error
    except (ValueError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"Cannot read the {what} {path}: {error}.") from error
