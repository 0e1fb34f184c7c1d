"""Find the parts of JPEG, PNG and WebP files, which are sequences of labelled chunks."""

from collections.abc import Iterator

from faceorg.photos.containers.part import Data, Part, Role, number
from faceorg.photos.limits import check_pixels

_START_OF_SCAN = 0xDA
_APP1 = {
    b"Exif\0\0": Role.EXIF,
    b"http://ns.adobe.com/xap/1.0/\0": Role.XMP,
    b"http://ns.adobe.com/xmp/extension/\0": Role.MORE_XMP,
}
_PNG = {
    **dict.fromkeys((b"IHDR", b"PLTE", b"tRNS", b"IDAT", b"fdAT"), Role.PIXELS),
    **dict.fromkeys((b"tEXt", b"zTXt", b"iTXt"), Role.TEXT),
    b"eXIf": Role.EXIF,
}
_WEBP = {
    **dict.fromkeys((b"VP8 ", b"VP8L", b"ALPH", b"ANMF"), Role.PIXELS),
    b"EXIF": Role.EXIF,
    b"XMP ": Role.XMP,
}


def jpeg_parts(data: Data) -> Iterator[Part]:
    at, has_more_images = 2, False
    while len(head := data[at : at + 40]) >= 4:
        if head[0] != 0xFF or head[1] in (0, 0xFF) or 0xD0 <= head[1] <= 0xD9:  # stray bytes, which decoders skip
            end = at + 1 + len(head[1:].partition(b"\xff")[0])
            yield Part(Role.UNREAD, at, end)
        elif head[1] == _START_OF_SCAN:
            yield Part(Role.PIXELS, at, _end_of_image(data, at, has_more_images))
            return
        else:
            end = at + 2 + max(2, number(head, 2, 2))
            has_more_images |= head.startswith(b"MPF\0", 4)
            yield _segment(head, at, end)
        at = end


def _segment(head: bytes, at: int, end: int) -> Part:
    if head[1] < 0xE0:
        return Part(Role.PIXELS, at, end)
    for label, role in _APP1.items():
        if head[1] == 0xE1 and head.startswith(label, 4):
            return Part(role, min(end, at + 4 + len(label)), end)
    return Part(Role.METADATA, at, end)


def _end_of_image(data: Data, scan: int, has_more_images: bool) -> int:
    """Return where the first image ends. Tag editors often drop what follows, such as a motion photo's video."""
    if not isinstance(data, bytes) or (data.endswith(b"\xff\xd9") and not has_more_images):
        return len(data)
    found = data.find(b"\xff\xd9", scan)
    return len(data) if found < 0 else found + 2


def png_parts(data: Data) -> Iterator[Part]:
    at = 8
    while len(head := data[at : at + 8]) == 8 and head[4:].isalpha() and head[4:] != b"IEND":
        end = at + 8 + number(head, 0, 4)
        if head[4:] == b"IHDR":
            check_pixels(number(data, at + 8, 4), number(data, at + 12, 4))
        role = _PNG.get(head[4:], Role.METADATA)
        yield Part(role, at + (4 if role is Role.TEXT else 8), end)  # text keeps its label, which says how it is packed
        at = end + 4


def compressed_png_chunks(data: bytes) -> Iterator[tuple[int, int, bytes, str, bytes]]:
    """Yield the start, end, label, key and zlib stream of each chunk of compressed text or colour profile."""
    for role, start, end in png_parts(data):
        body = start + 4 if role is Role.TEXT else start
        if (label := data[body - 4 : body]) in (b"zTXt", b"iCCP", b"iTXt"):
            key, _, rest = data[body:end].partition(b"\0")
            if label != b"iTXt" or rest[:1] != b"\0":  # in iTXt, this byte says whether the text is compressed
                stream = rest[2:].split(b"\0", 2)[-1] if label == b"iTXt" else rest[1:]
                yield body - 8, end + 4, label, key.decode("latin-1"), stream


def webp_parts(data: Data) -> Iterator[Part]:
    at, last = 12, 8 + number(data, 4, 4, "little")
    while at < last and len(head := data[at : at + 8]) == 8:
        end = at + 8 + number(head, 4, 4, "little")
        if head[:4] == b"VP8X":
            check_pixels(number(data, at + 12, 3, "little") + 1, number(data, at + 15, 3, "little") + 1)
        elif head[:4] == b"VP8L":
            bits = number(data, at + 9, 4, "little")
            check_pixels((bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1)
        elif head[:4] == b"VP8 ":
            check_pixels(number(data, at + 14, 2, "little") & 0x3FFF, number(data, at + 16, 2, "little") & 0x3FFF)
        yield Part(_WEBP.get(head[:4], Role.METADATA), at + 8, end)
        at = end + end % 2
