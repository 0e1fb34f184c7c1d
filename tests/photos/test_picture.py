import io
import struct
import zlib
from datetime import UTC, datetime

import numpy as np
import pytest
from PIL import Image, ImageOps
from PIL.ExifTags import IFD, Base

from faceorg.photos.identity import content_key
from faceorg.photos.picture import BadPhoto, Picture


def encoded(image, kind="JPEG", orientation=1, original=None, edited=None, **options):
    exif = Image.Exif()
    exif[Base.Orientation] = orientation
    if original:
        exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = original
    if edited:
        exif[Base.DateTime] = edited
    out = io.BytesIO()
    image.save(out, kind, exif=exif, **options)
    return out.getvalue()


def difference(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pieces_are_upright(astronaut, kind, orientation):
    data = encoded(astronaut.crop((150, 40, 310, 160)), kind, orientation)
    upright = ImageOps.exif_transpose(Image.open(io.BytesIO(data))).convert("RGB")
    picture = Picture(data)
    assert (picture.width, picture.height) == upright.size == ((120, 160) if orientation >= 5 else (160, 120))
    assert difference(picture.whole(160), upright) == 0
    assert difference(picture.piece((-10, 30, 70, 90), (80, 60)), upright.crop((-10, 30, 70, 90))) == 0


def test_a_small_piece_is_sharp_after_a_reduced_decode(astronaut):
    large = Image.new("RGB", (5601, 1001))
    large.paste(astronaut, (3000, 200))
    data = encoded(large)
    picture, full, area = Picture(data), Image.open(io.BytesIO(data)), (3100, 240, 3300, 440)
    assert picture.whole(640).size == (640, 114)
    assert difference(picture.piece(area, (25, 25)), full.resize((25, 25), Image.Resampling.BILINEAR, area)) < 6
    assert difference(picture.piece(area, (200, 200)), full.crop(area)) == 0


def test_sixteen_bits_are_scaled_not_clipped():
    data = encoded(Image.fromarray(np.full((8, 8), 0x8000, np.uint16)), "PNG")
    assert Picture(data).whole(8).getpixel((0, 0)) == (128, 128, 128)


@pytest.mark.parametrize(
    ("original", "edited", "year"),
    [
        ("2019:05:01 09:30:00", "2022:05:01 09:30:00", 2019),
        ("1965-05-01T09:30:00", None, 1965),
        ("0000:00:00 00:00:00", "2022:05:01 09:30:00", 2022),
        ("last summer", None, None),
        (None, None, None),
    ],
)
def test_dates(original, edited, year):
    taken = Picture(encoded(Image.new("RGB", (8, 8)), original=original, edited=edited)).taken
    assert taken == (year and datetime(year, 5, 1, 9, 30, tzinfo=UTC).timestamp())


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_bad_files_give_their_cause(astronaut):
    header = b"IHDR" + struct.pack(">II", 17_000, 17_000) + b"\x08\x02\0\0\0"
    png = encoded(Image.new("RGB", (8, 8)), "PNG")
    huge = png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
    cases = {b"": "empty", b"words": "not an image", encoded(astronaut)[:5000]: "damaged", huge: "million pixels"}
    for data, cause in cases.items():
        with pytest.raises(BadPhoto, match=cause):
            Picture(data).whole(64)


def test_tags_do_not_change_what_a_photo_is_but_pixels_and_turns_do(astronaut):
    key = content_key(encoded(astronaut), 1)
    assert content_key(encoded(astronaut, original="2019:05:01 09:30:00", comment="hello"), 1) == key
    assert content_key(encoded(ImageOps.mirror(astronaut)), 1) != key
    assert content_key(encoded(astronaut, orientation=6), 6) != key
