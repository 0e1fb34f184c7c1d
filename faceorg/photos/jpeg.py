"""Read a JPEG whose pixels are whole but whose ending is not, such as a Samsung panorama.

Pillow's switch for truncated images would apply to the whole process, and would pass off a truly cut photo as whole.
"""

import io
import re
from typing import Any

from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from faceorg.photos.containers import parts_of
from faceorg.photos.containers.part import Data, Role, Sliced, number
from faceorg.photos.limits import MAX_PARTS

_END = b"\xff\xd9"
_SCAN = 0xDA
_BETWEEN_SCANS = (0xC4, 0xDB, 0xDD)  # tables, and the restart interval
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_READ_AHEAD = 8  # bytes that the decoder fetches past the last that it needs
_COEFFICIENTS = 64


class JpegImage(JpegImageFile):
    def load(self) -> Any:
        if not self.tile or self.fp is None:
            return super().load()
        data, tile = Sliced(self.fp), self.tile
        end = _before_trailer(data)
        if end == len(data):
            try:
                return super().load()
            except OSError as error:
                if error.errno:
                    raise
        self.fp, self.tile = io.BytesIO(_mended(data[:end], self.layers)), tile
        return super().load()


def _before_trailer(data: Data) -> int:
    """Return where Samsung's trailer starts if no end marker comes before it, and else the file's length."""
    size = len(data)
    if data[size - 4 :] != b"SEFT":
        return size
    index = size - 8 - number(data, size - 8, 4, "little")
    if index < 0 or data[index : index + 4] != b"SEFH":
        return size
    blocks = range(min(number(data, index + 8, 4, "little"), 256))
    start = index - max((number(data, index + 16 + 12 * block, 4, "little") for block in blocks), default=0)
    return start if start > 2 and data[start - 2 : start] != _END else size


def _mended(data: bytes, components: int) -> bytes:
    """Return the image up to the end of its last scan, with an ending. Decoding that fails if pixels are missing."""
    at = max((start for role, start, _ in parts_of(data) if role is Role.PIXELS), default=len(data))
    scans = finished = 0
    for _ in range(MAX_PARTS):
        if (label := number(data, at + 1, 1)) != _SCAN and label not in _BETWEEN_SCANS:
            break
        body = at + 2 + number(data, at + 2, 2)
        if label == _SCAN:
            first, last, precision = data[body - 3 : body].ljust(3, b"\xff")
            scans += 1
            finished += 0 if precision & 15 else number(data, at + 4, 1) * (last - first + 1)
        at = marker.start() if (marker := _MARKER.search(data, body)) else len(data)
        if finished >= components * _COEFFICIENTS:
            break
    image = data[:at].rstrip(b"\xff")
    if scans == 1:  # with no end marker, the decoder stops at the last row, or fails for want of data
        return image + bytes(_READ_AHEAD)
    # Several scans need the marker, at which the decoder makes up whatever is missing. Other padding would change that.
    if finished < components * _COEFFICIENTS or _decoded(image + _END) != _decoded(image + b"\xa5" * 64 + _END):
        raise OSError("the image is truncated")
    return image + _END


def _decoded(data: bytes) -> bytes:
    image: Image.Image = JpegImageFile(io.BytesIO(data))
    return image.tobytes()
