"""Open a file's content with the decoder for its format, and put that decoder's failures into words."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from PIL import Image, ImageFile, PngImagePlugin, UnidentifiedImageError

from faceorg.photos import limits
from faceorg.photos.containers import format_of, parts_of
from faceorg.photos.limits import BadPhoto

_READ_AT_ONCE = 16 * 2**20  # a smaller file is read first, and checked in memory

# Pillow's own limits would refuse a 200 MP phone photo, and its warnings about odd tags name no file.
Image.MAX_IMAGE_PIXELS = limits.MAX_PIXELS
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY = limits.MAX_METADATA
warnings.filterwarnings("ignore", module=r"PIL\.")
# Reusing a few of its blocks spares the system clearing new pages for each photo.
Image.core.set_blocks_max(6)  # type: ignore[attr-defined]


def read_checked(file: BinaryIO) -> bytes:
    """A large file is read only once its headers are known to be within the limits."""
    sliced = _Sliced(file)
    limits.check_bytes(len(sliced))
    if len(sliced) > _READ_AT_ONCE:
        kind = format_of(sliced)
        parts_of(sliced)
        if kind in ("JPEG", "PNG", "TIFF", "GIF", "BMP"):  # the other decoders read everything; their parts give a size
            with explained(kind):
                opened(file, kind)
    return sliced[:]


def opened(file: BinaryIO, kind: str) -> ImageFile.ImageFile:
    """With the header read, and no more."""
    image = _heif(file) if kind == "HEIF" else Image.open(file, formats=(kind,))
    limits.check_pixels(*image.size)
    return image


@contextmanager
def explained(kind: str) -> Iterator[None]:
    try:
        yield
    except (BadPhoto, MemoryError, ImportError):
        raise
    except Image.DecompressionBombError as error:
        raise BadPhoto(limits.TOO_MANY_PIXELS) from error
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


class _Sliced:
    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, file.seek(0, io.SEEK_END)

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, where: "slice[int | None, int | None, None]") -> bytes:
        start, end, _ = where.indices(self._size)
        self._file.seek(start)
        return self._file.read(max(0, end - start))
