import io
import shutil
import struct
import subprocess

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from PIL.ExifTags import Base


def _dng(image, orientation):
    """A small DNG. Its sensor saw only grey, and `image`, if there is one, is its preview."""
    sensor, preview = np.full((120, 160), 20000, "<u2").tobytes(), io.BytesIO()
    if image:
        image.save(preview, "JPEG", quality=95)
    preview = preview.getvalue()
    about = {271: b"Ace\0", 272: b"One\0", 274: orientation, 50706: b"\1\4\0\0"}
    raw = {254: 0, 256: 160, 257: 120, 258: 16, 259: 1, 262: 32803, 273: 1024, 277: 1, 279: len(sensor)}
    raw |= {33421: (2, 2), 33422: b"\0\1\1\2"}
    shown = {254: 1, 256: 160, 257: 120, 258: 8, 259: 7, 262: 6, 273: 1024 + len(sensor), 277: 3, 279: len(preview)}
    first = _directory(shown | about | {330: 512}) if image else _directory(raw | about)
    return (b"II*\0\x08\0\0\0" + first).ljust(512, b"\0") + _directory(raw).ljust(512, b"\0") + sensor + preview


def _directory(tags):
    def entry(name, value):
        if isinstance(value, bytes):
            return struct.pack("<HHI4s", name, 2 if name < 300 else 1, 4, value)
        if isinstance(value, tuple):
            return struct.pack("<HHIHH", name, 3, 2, *value)
        return struct.pack("<HHII", name, 4 if name in (254, 273, 279, 330) else 3, 1, value)

    return struct.pack("<H", len(tags)) + b"".join(entry(*tag) for tag in sorted(tags.items())) + bytes(4)


def _encode(image, kind, orientation=1, **options):
    if kind == "DNG":
        return _dng(image, orientation)
    exif, out = Image.Exif(), io.BytesIO()
    exif[Base.Orientation] = orientation
    if kind == "HEIC":
        pillow_heif.encode(image.mode, image.size, image.tobytes(), out, exif=exif.tobytes(), quality=80, **options)
    else:
        more = {"MPO": {"save_all": True, "append_images": [image.rotate(180)]}, "AVIF": {"speed": 10}}
        image.save(out, kind, exif=exif, **more.get(kind, {}), **options)
    return out.getvalue()


@pytest.fixture(scope="session")
def encode():
    """Stores the image as it lies, with a tag that says how to turn it."""
    return _encode


@pytest.fixture(scope="session")
def small(astronaut):
    return astronaut.crop((150, 40, 310, 160))


@pytest.fixture
def exiftool():
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not installed")
    return lambda *words: subprocess.run(["exiftool", "-q", "-m", *words], check=True, capture_output=True).stdout
