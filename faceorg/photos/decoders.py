"""Open a file's content with the decoder for its format, and put that decoder's failures into words.

Pillow's limits are process-wide and belong to the calling program, so nothing here changes them. They would refuse a
200 MP phone photo, so this module goes round them and applies those of `limits` instead.
"""

import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from PIL import Image, ImageFile, PngImagePlugin, UnidentifiedImageError
from PIL.AvifImagePlugin import AvifImageFile
from PIL.BmpImagePlugin import BmpImageFile
from PIL.GifImagePlugin import GifImageFile
from PIL.TiffImagePlugin import IMAGELENGTH, IMAGEWIDTH, TiffImageFile
from PIL.WebPImagePlugin import WebPImageFile

from faceorg.photos import limits
from faceorg.photos.containers import format_of, parts_of
from faceorg.photos.containers.chunks import compressed_png_chunks
from faceorg.photos.containers.part import Sliced
from faceorg.photos.jpeg import JpegImage
from faceorg.photos.limits import BadPhoto

_READ_AT_ONCE = 16 * 2**20  # a smaller file is read first, and checked in memory


def read_checked(file: BinaryIO) -> bytes:
    """Return a file's bytes. A large file is read only once its headers are known to be within the limits."""
    sliced = Sliced(file)
    limits.check_bytes(len(sliced))
    if len(sliced) > _READ_AT_ONCE:
        kind = format_of(sliced)
        parts_of(sliced)
        if kind in ("JPEG", "TIFF", "GIF", "BMP"):  # the other decoders read everything, but `parts_of` checks those
            with decoder_errors(kind):
                opened(file, kind)
    return sliced[:]


def opened(file: BinaryIO, kind: str) -> ImageFile.ImageFile:
    """Open an image of a known format and check its size, without decoding its pixels."""
    file.seek(0)
    try:
        image = _DECODERS[kind](file)
    except SyntaxError as error:  # Pillow's way to say that a header is not its format's
        raise UnidentifiedImageError from error
    limits.check_pixels(*image.size)
    return image


@contextmanager
def decoder_errors(kind: str) -> Iterator[None]:
    """Turn a decoder's failure into a `BadPhoto` that gives the cause."""
    try:
        yield
    except (BadPhoto, MemoryError, ImportError):
        raise
    except Image.DecompressionBombError as error:  # the WebP and GIF decoders cannot be kept from checking
        raise BadPhoto(f"it has more pixels than Pillow allows in a {kind} file") from error
    except UnidentifiedImageError as error:
        raise BadPhoto(f"its {kind} header is damaged, or of a kind that faceorg does not read") from error
    except Exception as error:  # decoders report damage with exceptions of many kinds
        if isinstance(error, OSError) and error.errno:
            raise  # the drive's fault, so the photo may be good
        cause = " ".join(str(error).split())
        if "MAX_TEXT" in cause:
            raise BadPhoto(limits.TOO_MUCH_METADATA) from error
        raise BadPhoto(
            f"the image is damaged: {'it is cut short' if 'truncated' in cause.lower() else cause}"
        ) from error


def _heif(file: BinaryIO) -> ImageFile.ImageFile:
    from pillow_heif import HeifImageFile  # large, and many libraries never need it

    image: ImageFile.ImageFile = HeifImageFile(file)
    return image


def _jxl(file: BinaryIO) -> ImageFile.ImageFile:
    from faceorg.photos.jxl import JxlImageFile  # large, and many libraries never need it

    return JxlImageFile(file)


def _png(file: BinaryIO) -> ImageFile.ImageFile:
    """Open a PNG. Text and profiles that inflate past Pillow's limit are inflated here, and hidden from Pillow."""
    data, room = file.read(), limits.MAX_METADATA
    kept, kept_from = [], 0
    large: dict[str | tuple[int, int], bytes | str] = {}
    for start, end, label, key, compressed in compressed_png_chunks(data):
        with suppress(zlib.error):
            value = zlib.decompressobj().decompress(compressed, room + 1)
            if (room := room - len(value)) < 0:
                raise BadPhoto(limits.TOO_MUCH_METADATA)
            if len(value) >= PngImagePlugin.MAX_TEXT_CHUNK:
                kept.append(data[kept_from:start])
                kept_from = end
                large |= {"icc_profile": value} if label == b"iCCP" else {key: value.decode("latin-1")}
    image = PngImagePlugin.PngImageFile(io.BytesIO(b"".join([*kept, data[kept_from:]])))
    image.info.update(large)
    return image


class _Tiff(TiffImageFile):
    def load_prepare(self) -> None:
        """Allocate the pixels first, because Pillow applies its own limit only if it has to allocate them."""
        self.im = Image.new(self.mode, (self.tag_v2[IMAGEWIDTH], self.tag_v2[IMAGELENGTH]), None).im
        super().load_prepare()


# `Image.open` would apply Pillow's pixel limit, and these do not.
_DECODERS: dict[str, Callable[[BinaryIO], ImageFile.ImageFile]] = {
    "AVIF": AvifImageFile,
    "BMP": BmpImageFile,
    "GIF": GifImageFile,
    "HEIF": _heif,
    "JPEG": JpegImage,
    "JXL": _jxl,
    "PNG": _png,
    "TIFF": _Tiff,
    "WEBP": WebPImageFile,
}
