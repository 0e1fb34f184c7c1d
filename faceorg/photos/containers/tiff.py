"""Find the parts of a TIFF file from its directories of tags, which EXIF and most RAW formats use too."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from faceorg.photos.containers.part import Data, Part, Role, number
from faceorg.photos.limits import MAX_PARTS

_WIDTHS = {3: 2, 4: 4, 5: 8, 8: 2, 9: 4, 10: 8, 11: 4, 12: 8, 13: 4, 16: 8, 17: 8, 18: 8}  # of one value, by type
_MOST_DIRECTORIES = 16
_MOST_TAGS = 4096  # in one directory, which is also libtiff's limit
_SUBFILE, _COMPRESSION, _PHOTOMETRIC, _MAKE, _SUB_IMAGES, _EXIF, _DNG = 254, 259, 262, 271, 330, 34665, 50706
_STRIPS_AND_TILES = ((273, 279), (324, 325))  # where they start, and their lengths
_ROLES = {
    **dict.fromkeys((_PHOTOMETRIC, 320), Role.PIXELS),  # and the palette
    **dict.fromkeys((37724, 50827), Role.UNREAD),  # Photoshop's layers, and the original inside a DNG
    700: Role.XMP,
}
_SENSOR_DATA = {_PHOTOMETRIC: {32803, 34892}, _COMPRESSION: {32767, 32769, 32770, 34713, 65000, 65535}}


class _Tag(NamedTuple):
    start: int
    width: int
    values: int


def tiff_parts(data: Data) -> Iterator[Part]:
    for tags in _directories(data):
        for name, tag in tags.items():
            end = tag.start + tag.width * tag.values
            yield Part(_ROLES.get(name, Role.METADATA) if end <= len(data) else Role.UNREAD, tag.start, end)
        for starts, lengths in _STRIPS_AND_TILES:
            for start, length in zip(_values(data, tags.get(starts)), _values(data, tags.get(lengths)), strict=False):
                yield Part(Role.PIXELS, start, start + length)


def holds_sensor_data(data: Data) -> bool:
    for index, tags in enumerate(_directories(data)):
        is_camera_preview = index == 0 and _MAKE in tags and next(_values(data, tags.get(_SUBFILE)), 0) == 1
        if is_camera_preview or _DNG in tags:
            return True
        if any(next(_values(data, tags.get(name)), 0) in signs for name, signs in _SENSOR_DATA.items()):
            return True
    return False


def _directories(data: Data) -> Iterator[dict[int, _Tag]]:
    order = _order(data)
    pointer, counter = (8, 8) if number(data, 2, 2, order) == 43 else (4, 2)  # BigTIFF's are wider
    entry = 4 + 2 * pointer
    places = [number(data, pointer, pointer, order)]
    for place in places:
        count = min(number(data, place, counter, order), _MOST_TAGS)
        table = data[place + counter : place + counter + count * entry]
        tags = {}
        for at in range(0, len(table) - entry + 1, entry):
            width, values = _WIDTHS.get(number(table, at + 2, 2, order), 1), number(table, at + 4, pointer, order)
            inline = at + 4 + pointer
            start = place + counter + inline if width * values <= pointer else number(table, inline, pointer, order)
            tags[number(table, at, 2, order)] = _Tag(start, width, values)
        yield tags
        following = number(data, place + counter + count * entry, pointer, order)
        for other in (*(one for name in (_SUB_IMAGES, _EXIF) for one in _values(data, tags.get(name), 8)), following):
            if other and other not in places and len(places) < _MOST_DIRECTORIES:
                places.append(other)


def _values(data: Data, tag: _Tag | None, most: int = MAX_PARTS) -> Iterator[int]:
    if tag:
        packed, order = data[tag.start : tag.start + tag.width * min(tag.values, most)], _order(data)
        yield from (number(packed, at, tag.width, order) for at in range(0, len(packed), tag.width))


def _order(data: Data) -> Literal["big", "little"]:
    return "little" if data[:2] == b"II" else "big"
