"""The types that the container readers share. A part is a range of a file's bytes, with its role."""

import io
from enum import Enum, auto
from typing import IO, Literal, NamedTuple, Protocol


class Data(Protocol):
    """Bytes, or a file that is read only where it is sliced."""

    def __len__(self) -> int: ...
    def __getitem__(self, where: "slice[int | None, int | None, None]", /) -> bytes: ...


class Sliced:
    """A file that can be sliced like bytes, and is read only where it is sliced."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._size = file, file.seek(0, io.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, where: "slice[int | None, int | None, None]") -> bytes:
        start, end, _ = where.indices(self._size)
        self._file.seek(start)
        return self._file.read(max(0, end - start))


class Role(Enum):
    PIXELS = auto()
    EXIF = auto()
    XMP = auto()
    MORE_XMP = auto()  # a piece of JPEG's Extended XMP
    TEXT = auto()  # PNG's, which may hold XMP
    PACKED = auto()  # a compressed box of JPEG XL, which may hold EXIF or XMP
    METADATA = auto()  # any other
    UNREAD = auto()


class Part(NamedTuple):
    role: Role
    start: int
    end: int


def number(data: Data, at: int, size: int, order: Literal["big", "little"] = "big") -> int:
    """Read an unsigned integer. Past the end of the data, it is zero."""
    return int.from_bytes(data[at : at + size], order)
