"""A stretch of a file, and what it is for."""

from enum import Enum, auto
from typing import Literal, NamedTuple, Protocol


class Data(Protocol):
    """Bytes, or a file that is read only where it is sliced."""

    def __len__(self) -> int: ...
    def __getitem__(self, where: "slice[int | None, int | None, None]", /) -> bytes: ...


class Role(Enum):
    PIXELS = auto()
    EXIF = auto()
    XMP = auto()
    MORE_XMP = auto()  # a piece of JPEG's Extended XMP
    TEXT = auto()  # PNG's, which may hold XMP
    METADATA = auto()  # any other
    UNREAD = auto()


class Part(NamedTuple):
    role: Role
    start: int
    end: int


def number(data: Data, at: int, size: int, order: Literal["big", "little"] = "big") -> int:
    """Past the end, zero."""
    return int.from_bytes(data[at : at + size], order)
