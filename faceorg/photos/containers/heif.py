"""Find the parts of HEIC, AVIF and Canon CR3 files.

These formats nest records that their standard calls boxes. The `meta` box lists the file's items and their properties.
"""

import io
from collections.abc import Iterator
from itertools import islice, takewhile

from faceorg.geometry import compose
from faceorg.photos.containers.part import Data, Part, Role, number
from faceorg.photos.limits import MAX_METADATA, MAX_PARTS, check_pixels

_XMP_BOX = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_QUARTER_LEFT, _MIRROR = 8, 2  # as EXIF orientations

Span = tuple[int, int]


def box_parts(data: Data) -> Iterator[Part]:
    top = _first_of_each(data, 0, len(data))
    for label, (start, end) in boxes(data, 0, len(data)):
        if label == b"uuid" and data[start : start + 16] == _XMP_BOX:
            yield Part(Role.XMP, start + 16, end)
        elif label == b"mdat" and b"meta" not in top:
            yield Part(Role.PIXELS, start, end)
        else:
            yield Part(Role.METADATA if label == b"meta" else Role.UNREAD, start, end)
    meta = _meta(data)
    for label, (start, _) in _properties(data, meta):
        if label == b"ispe":
            check_pixels(number(data, start + 4, 4), number(data, start + 8, 4))
    roles = dict(_roles(data, meta))
    for item, start, end in _extents(data, meta):
        role = roles.get(item, Role.UNREAD)
        yield Part(role, start + 4 + number(data, start, 4) if role is Role.EXIF else start, end)


def box_orientation(data: Data) -> int:
    """Return the main image's turns and mirrorings as an EXIF orientation. These formats ignore the EXIF tag."""
    meta, orientation = _meta(data), 1
    properties = dict(enumerate(_properties(data, meta), 1))
    for index in _main_properties(data, meta):
        label, (start, _) = properties.get(index, (b"", (0, 0)))
        value, quarters = number(data, start, 1), 0
        if label == b"irot":
            quarters = value & 3
        elif label == b"imir":  # a vertical flip is a horizontal flip followed by a half turn
            orientation, quarters = compose(orientation, _MIRROR), 0 if value & 1 else 2
        for _ in range(quarters):
            orientation = compose(orientation, _QUARTER_LEFT)
    return orientation


def boxes(data: Data, at: int, last: int) -> Iterator[tuple[bytes, Span]]:
    """Yield the label and the contents' place of each box in a range."""
    for _ in range(MAX_PARTS):
        size, head = number(data, at, 4) or last - at, 8
        if size == 1:
            size, head = number(data, at + 8, 8), 16
        if size < head or at + head > last:
            return
        yield data[at + 4 : at + 8], (at + head, min(at + size, last))
        at += size


def _first_of_each(data: Data, start: int, end: int) -> dict[bytes, Span]:
    return dict(reversed(list(islice(boxes(data, start, end), 256))))


def _meta(data: Data) -> dict[bytes, Span]:
    start, end = _first_of_each(data, 0, len(data)).get(b"meta", (0, 0))
    return _first_of_each(data, start + 4, end)


def _properties(data: Data, meta: dict[bytes, Span]) -> Iterator[tuple[bytes, Span]]:
    return boxes(data, *_first_of_each(data, *meta.get(b"iprp", (0, 0))).get(b"ipco", (0, 0)))


class _Fields:
    """A reader that takes the numbers in a box one after another. Past the end of the box, they are zero."""

    def __init__(self, data: Data, span: Span | None) -> None:
        start, end = span or (0, 0)
        self._size = min(end - start, MAX_METADATA)
        self._stream = io.BytesIO(data[start : start + self._size])
        self.version, self.flags = self.take(1), self.take(3)

    def take(self, size: int) -> int:
        return int.from_bytes(self._stream.read(size))

    def count(self, size: int) -> Iterator[int]:
        """Read a count, and iterate that many times or until the box ends."""
        return takewhile(lambda _: self._stream.tell() < self._size, range(min(self.take(size), MAX_PARTS)))


def _main_properties(data: Data, meta: dict[bytes, Span]) -> list[int]:
    primary = _Fields(data, meta.get(b"pitm"))
    main = primary.take(4 if primary.version else 2)
    fields = _Fields(data, _first_of_each(data, *meta.get(b"iprp", (0, 0))).get(b"ipma"))
    size, mask = (2, 0x7FFF) if fields.flags & 1 else (1, 0x7F)
    for _ in fields.count(4):
        item = fields.take(4 if fields.version else 2)
        indices = [fields.take(size) & mask for _ in fields.count(1)]
        if item == main:
            return indices
    return []


def _roles(data: Data, meta: dict[bytes, Span]) -> Iterator[tuple[int, Role]]:
    start, end = meta.get(b"iinf", (0, 0))
    for _, (at, last) in boxes(data, start + (8 if number(data, start, 1) else 6), end):
        size = 4 if number(data, at, 1) == 3 else 2
        kind = data[at + 6 + size : min(last, at + 256)]
        if kind.startswith((b"mime", b"uri ")):
            role = Role.XMP if b"application/rdf+xml" in kind else Role.UNREAD
        else:
            role = Role.EXIF if kind.startswith(b"Exif") else Role.PIXELS
        yield number(data, at + 4, size), role


def _extents(data: Data, meta: dict[bytes, Span]) -> Iterator[tuple[int, int, int]]:
    fields = _Fields(data, meta.get(b"iloc"))
    offset_size, length_size = divmod(fields.take(1), 16)
    base_size, index_size = divmod(fields.take(1), 16)
    id_size = 4 if fields.version == 2 else 2
    for _ in fields.count(id_size):
        item = fields.take(id_size)
        is_in_meta = fields.version and fields.take(2) & 15 == 1
        fields.take(2)  # the file that holds it, which is always this one
        base = fields.take(base_size) + (meta.get(b"idat", (0, 0))[0] if is_in_meta else 0)
        for _ in fields.count(2):
            fields.take(index_size if fields.version else 0)
            start = base + fields.take(offset_size)
            yield item, start, start + (fields.take(length_size) or len(data))
