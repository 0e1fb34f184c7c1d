import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import IFD, Base

from faceorg.geometry import turned_image
from faceorg.photos.identity import content_key
from faceorg.photos.picture import BadPhoto, Picture

XMP = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>'


def box(label, contents):
    return struct.pack(">I4s", 8 + len(contents), label) + contents


def boxed(*boxes):
    return box(b"JXL ", b"\r\n\x87\n") + box(b"ftyp", b"jxl \0\0\0\0jxl ") + b"".join(boxes)


def difference(picture, image):
    return np.abs(np.asarray(picture.whole(max(image.size)), float) - np.asarray(image.convert("RGB"))).mean()


@pytest.fixture(scope="module")
def bare(small):
    return imagecodecs.jpegxl_encode(np.asarray(small), level=90, effort=1, usecontainer=False)


@pytest.mark.parametrize("size", [(160, 120), (64, 64), (161, 119), (600, 31), (48, 88), (177, 100)])
@pytest.mark.parametrize("mode", ["RGB", "L", "RGBA"])
def test_size_and_pixels(small, size, mode):
    image = small.resize(size).convert(mode)
    picture = Picture(imagecodecs.jpegxl_encode(np.asarray(image), lossless=True, effort=1))
    assert (picture.width, picture.height) == size
    assert difference(picture, image) < 1


@pytest.mark.parametrize(("kind", "most", "bits"), [("u2", 65535, 16), ("u2", 1023, 10), ("f4", 1, 32)])
def test_deep_samples(small, kind, most, bits):
    pixels = (np.asarray(small) / 255 * most).astype(kind)
    assert difference(Picture(imagecodecs.jpegxl_encode(pixels, bitspersample=bits, lossless=True)), small) < 2


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_recompressed_jpeg_is_turned_once(small, encode, orientation):
    picture = Picture(imagecodecs.jpegxl_encode_jpeg(encode(small, "JPEG", orientation, quality=95)))
    assert picture.orientation == orientation
    assert difference(picture, turned_image(small, orientation)) < 4


@pytest.mark.parametrize("packed", [False, True])
def test_tags_are_read_and_leave_the_identity_alone(bare, packed):
    exif = Image.Exif()
    exif[Base.Orientation] = 6  # the codestream's overrules it
    exif.get_ifd(IFD.Exif)[Base.DateTimeOriginal] = "2001:02:03 04:05:06"
    tags = {b"Exif": bytes(4) + exif.tobytes()[6:], b"xml ": XMP}
    boxes = [
        box(b"brob", key + imagecodecs.brotli_encode(tags[key])) if packed else box(key, tags[key]) for key in tags
    ]
    data = boxed(box(b"jxlp", bytes(4) + bare[:5]), *boxes, box(b"jxlp", b"\x80\0\0\1" + bare[5:]))
    picture = Picture(data)
    assert (picture.xmp, picture.dates, picture.orientation) == ((XMP,), {"original": "2001:02:03 04:05:06"}, 1)
    assert content_key(data, 1) == content_key(bare, 1)


def test_bad_files_are_refused_with_the_cause(bare):
    huge = b"\xff\x0a" + (3 << 1 | 99_999 << 3 | 1 << 33).to_bytes(14, "little")
    for data, cause in ((huge, "260 million"), (boxed(), "header is damaged"), (bare[: len(bare) // 2], "damaged")):
        with pytest.raises(BadPhoto, match=cause):
            Picture(data).whole(100)
