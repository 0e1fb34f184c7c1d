"""Read a photo's format, size, orientation and tags without decoding its pixels."""

import io
from contextlib import suppress
from dataclasses import dataclass, replace

from PIL import Image
from PIL.ExifTags import Base

from faceorg.photos.containers import format_of, parts_of
from faceorg.photos.containers.heif import box_orientation
from faceorg.photos.containers.part import Role
from faceorg.photos.dates import tagged_time
from faceorg.photos.decoders import decoder_errors, opened
from faceorg.photos.details import Details, combined
from faceorg.photos.limits import check_bytes
from faceorg.photos.metadata import dates_in, exif_details, iptc_details, orientation_of, xmp_in


@dataclass(frozen=True)
class Header:
    kind: str
    encoded: bytes  # what the decoder is given: the file, or a RAW file's preview
    size: tuple[int, int]  # as the decoder gives it
    turn: int  # the orientation that must still be applied to the decoder's output
    orientation: int
    dates: dict[str, str]  # the text of its date tags
    xmp: tuple[bytes, ...]
    profile: object
    states_orientation: bool  # it has an orientation tag, even if that says upright
    details: Details  # from IPTC and EXIF

    @property
    def taken(self) -> float | None:
        """Return the best date in the tags, as seconds since 1970 with the camera's clock read as UTC."""
        return tagged_time(self.dates)


def header_of(data: bytes) -> Header:
    check_bytes(len(data))
    kind, parts = format_of(data), parts_of(data)
    xmp = xmp_in(data, parts)
    with decoder_errors(kind):
        if kind == "RAW":
            return _of_raw(data, xmp)
        image = opened(io.BytesIO(data), kind)
    if kind == "PNG":  # its tags may follow its pixels
        image.info.update(("exif", data[start:end]) for role, start, end in parts if role is Role.EXIF)
        image.info.update(("xmp", packet) for packet in xmp[:1])
    if kind == "JXL":  # its packets may be compressed
        xmp = image.info["xmp packets"]
    exif = _exif(image)
    orientation = box_orientation(data) if kind == "HEIF" else orientation_of(exif)
    turn = 1 if kind in ("TIFF", "HEIF") else orientation
    profile, is_stated = image.info.get("icc_profile"), kind == "HEIF" or Base.Orientation in exif
    details = combined([iptc_details(image), exif_details(exif)])
    return Header(kind, data, image.size, turn, orientation, dates_in(exif, xmp), xmp, profile, is_stated, details)


def _exif(image: Image.Image) -> Image.Exif:
    with suppress(Exception):
        return Image.Image.getexif(image)  # PNG's own method would decode the pixels
    return Image.Exif()


def _of_raw(data: bytes, xmp: tuple[bytes, ...]) -> Header:
    from faceorg.photos.raw import preview_of, raw_exif  # large, and many libraries never need it

    preview = preview_of(data)
    inner, exif = header_of(preview.data), raw_exif(data)
    turn = preview.orientation
    return replace(
        inner,
        turn=turn,
        orientation=turn,
        xmp=xmp + inner.xmp,
        dates=inner.dates | dates_in(exif, xmp),
        states_orientation=True,
        details=combined([exif_details(exif), inner.details]),
    )
