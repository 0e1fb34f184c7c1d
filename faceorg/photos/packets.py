"""The XMP packets inside a photo, as bytes. Nothing here parses XML."""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from faceorg.photos.containers.part import Part, Role
from faceorg.photos.limits import MAX_METADATA, TOO_MUCH_METADATA, BadPhoto

_PNG_KEY, _IMAGEMAGICK_KEY = b"XML:com.adobe.xmp", b"Raw profile type xmp"
_GIF_LABEL, _GIF_END = b"\x21\xff\x0bXMP DataXMP", b"\x01\xff\xfe"


def xmp_in(data: bytes, parts: list[Part]) -> tuple[bytes, ...]:
    """The main packet first."""
    packets, room = [], MAX_METADATA
    for packet in _packets(data, parts):
        if (room := room - len(packet)) < 0:
            raise BadPhoto(TOO_MUCH_METADATA)
        packets.append(packet.rstrip(b"\0") if packet.count(0, 0, 4) == 0 else packet)  # UTF-16 keeps its zeros
    return tuple(filter(None, packets))


def _packets(data: bytes, parts: list[Part]) -> Iterator[bytes]:
    extended: defaultdict[bytes, dict[bytes, bytes]] = defaultdict(dict)
    for role, start, end in parts:
        if role is Role.XMP:
            yield data[start:end]
        elif role is Role.TEXT:
            with suppress(ValueError, zlib.error):
                yield from _in_png_text(data[start:end])
        elif role is Role.MORE_XMP:  # the packet's digest and length, then this piece's place in it
            piece = data[start:end]
            extended[piece[:32]][piece[36:40]] = piece[40:]
    for pieces in extended.values():
        yield b"".join(pieces[place] for place in sorted(pieces))
    if data.startswith(b"GIF") and (start := data.find(_GIF_LABEL)) >= 0:
        yield data[start + len(_GIF_LABEL) : max(0, data.find(_GIF_END, start))]


def _in_png_text(chunk: bytes) -> Iterator[bytes]:
    key, _, text = chunk[4:].partition(b"\0")
    if key not in (_PNG_KEY, _IMAGEMAGICK_KEY):
        return
    if chunk.startswith(b"iTXt"):
        is_packed, (_, _, text) = text.startswith(b"\1"), text[2:].split(b"\0", 2)
    elif is_packed := chunk.startswith(b"zTXt"):
        text = text[1:]
    if is_packed:
        text = zlib.decompressobj().decompress(text, MAX_METADATA + 1)  # enough to be refused
    if key == _IMAGEMAGICK_KEY and len(text) <= MAX_METADATA:  # its name and length, then hexadecimal
        _, _, digits = text.split(None, 2)
        text = bytes.fromhex(digits.decode())
    yield text
