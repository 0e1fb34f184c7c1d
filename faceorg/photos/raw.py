"""Read a camera RAW file through the preview that the camera put in it."""

import io
from contextlib import suppress
from typing import Any, NamedTuple

import rawpy
from PIL import Image

from faceorg.photos.containers.part import Role
from faceorg.photos.containers.tiff import tiff_parts
from faceorg.photos.decoders import opened
from faceorg.photos.limits import BadPhoto, check_pixels
from faceorg.photos.quick_tags import tags_in

_SMALLEST_PREVIEW = 1000  # long side; a smaller preview would lose faces that the sensor's data shows
_HALVED_FROM = 3000
_ORIENTATIONS = {0: 1, 1: 2, 3: 3, 2: 4, 4: 5, 6: 6, 7: 7, 5: 8}  # by LibRaw's flip


class Preview(NamedTuple):
    data: bytes
    """A JPEG or a BMP, not yet turned upright."""
    orientation: int


def preview_of(data: bytes) -> Preview:
    """Return the embedded preview. If it is missing or small, develop the sensor's data instead."""
    try:
        with rawpy.RawPy() as raw:
            raw.open_buffer(io.BytesIO(data))
            sizes = raw.sizes
            check_pixels(sizes.raw_width, sizes.raw_height)
            return Preview(_best(raw, data), _ORIENTATIONS.get(sizes.flip, 1))
    except rawpy.LibRawError as error:
        raise BadPhoto("the RAW file is damaged, or its camera is not supported") from error


def raw_exif(data: bytes) -> Image.Exif:
    """Return the file's own EXIF tags, which may be empty if the format keeps them in the preview."""
    return tags_in(io.BytesIO(data)).exif


def _best(raw: Any, data: bytes) -> bytes:
    (embedded, side), sensor_side = _embedded(raw), max(raw.sizes.width, raw.sizes.height)
    if embedded and side >= min(_SMALLEST_PREVIEW, sensor_side / 2):
        return embedded
    if _is_cut_short(data):
        raise BadPhoto("the RAW file is damaged: it is cut short")  # LibRaw would make it black
    try:
        return _bitmap(raw.postprocess(half_size=sensor_side >= _HALVED_FROM, use_camera_wb=True, user_flip=0))
    except rawpy.LibRawError:
        if embedded:
            return embedded
        raise


def _is_cut_short(data: bytes) -> bool:
    parts = tiff_parts(data) if data.startswith((b"II*", b"MM\0*")) else ()
    return any(role is Role.PIXELS and end > len(data) for role, _, end in parts)


def _embedded(raw: Any) -> tuple[bytes, int]:
    """Return the embedded preview and its long side, or no bytes and 0 if there is none."""
    with suppress(rawpy.LibRawError, OSError):
        found = raw.extract_thumb()
        data = found.data if found.format == rawpy.ThumbFormat.JPEG else _bitmap(found.data)
        return data, max(opened(io.BytesIO(data), "BMP" if data.startswith(b"BM") else "JPEG").size)
    return b"", 0


def _bitmap(pixels: Any) -> bytes:
    out = io.BytesIO()
    Image.fromarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels).save(out, "BMP")
    return out.getvalue()
