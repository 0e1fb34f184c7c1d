"""Write files whole or not at all, and read arrays without unpickling."""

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

from faceorg.errors import InputError, explained

Arrays = dict[str, NDArray[Any]]


TEMPORARY = ".faceorg-"  # starts the name of a file that is still being written


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is complete."""
    with explained(f"Cannot write {path}"):
        if path.is_char_device() or path.is_fifo():  # standard output, say: there is nothing to replace
            with path.open("wb") as file:
                yield file
            return
        target = path.resolve()
        with temporary_file(target.parent) as partial:
            with partial.open("wb") as file:
                yield file
            put_in_place(partial, target, target.stat().st_mode if target.is_file() else None)


@contextmanager
def temporary_file(folder: Path, *, prefix: str = TEMPORARY, mode: int = 0o666) -> Iterator[Path]:
    """Create an empty file to fill and pass to `put_in_place`. If it is still there at the end, it is deleted."""
    path = folder / f"{prefix}{secrets.token_hex(6)}.part"
    path.touch(mode, exist_ok=False)
    try:
        yield path
    finally:
        with suppress(OSError):
            path.unlink()


def put_in_place(complete: Path, target: Path, mode: int | None = None, *, replace: bool = True) -> None:
    """Give a closed file its final name. Even after a power cut, `target` is the whole old file or the whole new one.

    With `replace=False`, raise `FileExistsError` if the name is taken, even by another program at the same moment.
    """
    with complete.open("r+b") as file:
        os.fsync(file.fileno())
    if mode is not None:
        complete.chmod(mode)
    if replace:
        complete.replace(target)
    else:
        _rename_without_replacing(complete, target)
    with suppress(OSError):  # not every system can flush a folder
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _rename_without_replacing(complete: Path, target: Path) -> None:
    try:
        target.hardlink_to(complete)
    except OSError:  # FAT has no hard links, so claim the name first. If it is taken, this raises too.
        target.touch(exist_ok=False)
        try:
            complete.replace(target)
        except OSError:
            target.unlink()
            raise
    else:
        with suppress(OSError):
            complete.unlink()


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with replacing(path) as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def read_arrays(path: Path, what: str) -> Arrays:
    """Return the arrays of an .npz file. `what` names the file in errors: "policy", say."""
    damage = ValueError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error
    with explained(f"Cannot read the {what} {path}", InputError, also=damage), path.open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise ValueError("it is not an .npz file, or was cut short")
        file.seek(0)
        with np.load(file, allow_pickle=False) as archive:
            return {name: np.asarray(archive[name]) for name in archive.files}
