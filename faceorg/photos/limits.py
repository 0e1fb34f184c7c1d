"""Limits on a photo file, so that none can exhaust the memory."""

from faceorg.errors import InputError

MAX_BYTES = 2**30
MAX_PIXELS = 260_000_000
MAX_METADATA = 32 * 2**20
MAX_PARTS = 200_000

TOO_MUCH_METADATA = f"it has more than {MAX_METADATA >> 20} MiB of metadata"


class BadPhoto(InputError):
    """A photo that cannot be read. The message is only the cause, and the caller adds the file's name."""


def check_bytes(size: int) -> None:
    if not size:
        raise BadPhoto("the file is empty")
    if size > MAX_BYTES:
        raise BadPhoto(f"the file is larger than {MAX_BYTES >> 30} GiB")


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise BadPhoto(f"it has more than {MAX_PIXELS // 10**6} million pixels")
