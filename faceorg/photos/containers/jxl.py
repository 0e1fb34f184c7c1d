"""Find the parts of a JPEG XL file, which is a bare codestream or has it in boxes like those of HEIC."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from faceorg.photos.containers.heif import boxes
from faceorg.photos.containers.part import Data, Part, Role, number
from faceorg.photos.limits import check_pixels

_CODESTREAM = b"\xff\x0a"
_HEADER = 16  # bytes that hold the size and the orientation
_SIDE_BITS = (9, 13, 18, 30)
_RATIOS = [Fraction(ratio) for ratio in ("1", "6/5", "4/3", "3/2", "16/9", "5/4", "2")]
_ROLES = {b"jxlc": Role.PIXELS, b"xml ": Role.XMP, b"brob": Role.PACKED}


class Layout(NamedTuple):
    width: int
    height: int
    orientation: int


def jxl_parts(data: Data) -> Iterator[Part]:
    if layout := layout_of(data):
        check_pixels(layout.width, layout.height)
    return _parts(data)


def layout_of(data: Data) -> Layout | None:
    """Return the stored size and the orientation, or None if there is no codestream."""
    head = b""
    for role, start, end in _parts(data):
        if role is Role.PIXELS and len(head := head + data[start : min(end, start + _HEADER)]) >= _HEADER:
            break
    if not head.startswith(_CODESTREAM):
        return None
    bits = int.from_bytes(head[2:], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    def side() -> int:
        return 8 * (1 + take(5)) if is_small else 1 + take(_SIDE_BITS[take(2)])

    is_small = take(1)
    height, ratio = side(), take(3)
    width = int(height * _RATIOS[ratio - 1]) if ratio else side()
    has_orientation = not take(1) and take(1)
    return Layout(width, height, 1 + take(3) if has_orientation else 1)


def _parts(data: Data) -> Iterator[Part]:
    if data[:2] == _CODESTREAM:
        yield Part(Role.PIXELS, 0, len(data))
        return
    for label, (start, end) in boxes(data, 0, len(data)):
        if label == b"jxlp":  # a numbered piece of the codestream
            yield Part(Role.PIXELS, start + 4, end)
        elif label == b"Exif":
            yield Part(Role.EXIF, start + 4 + number(data, start, 4), end)
        else:
            yield Part(_ROLES.get(label, Role.UNREAD), start, end)
