import io
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps, PngImagePlugin
from PIL.ExifTags import Base

from faceorg.photos.picture import BadPhoto, Picture

SAMPLES = Path(__file__).parents[3] / "shared/photos/formats"


def difference(one, other):
    return np.abs(np.asarray(one, float) - np.asarray(other, float)).mean()


@pytest.mark.parametrize("kind", ["JPEG", "MPO", "PNG", "WEBP", "TIFF", "AVIF", "HEIC", "DNG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_in_every_format(encode, small, kind, orientation):
    stored = small.copy()
    stored.getexif()[Base.Orientation] = orientation
    upright = ImageOps.exif_transpose(stored)
    picture = Picture(encode(small, kind, orientation))
    assert (picture.width, picture.height, picture.orientation) == (*upright.size, orientation)
    assert difference(picture.whole(160), upright) < 6
    assert difference(picture.piece((10, 30, 70, 90), (60, 60)), upright.crop((10, 30, 70, 90))) < 8


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        ("JPEG", "RGB", {"progressive": True}),
        *[("JPEG", mode, {}) for mode in ("CMYK", "L")],
        *[("PNG", mode, {}) for mode in ("P", "LA", "RGBA", "1")],
        *[("TIFF", mode, {"compression": "tiff_lzw"}) for mode in ("CMYK", "P", "F", "LAB")],
        ("TIFF", "RGB", {"big_tiff": True}),
        ("GIF", "P", {}),
        ("BMP", "RGB", {}),
        ("WEBP", "RGBA", {"lossless": True}),
        ("HEIC", "RGBA", {}),
    ],
)
def test_kinds_of_pixel(encode, small, kind, mode, options):
    image = small.convert(mode)
    assert difference(Picture(encode(image, kind, **options)).whole(160), image.convert("RGB")) < 5


@pytest.mark.parametrize("value", [np.uint16(0x8000), np.int32(0x8000), np.int32(2**30), np.float32(0.502)])
def test_deep_greys_are_scaled(encode, value):
    assert Picture(encode(Image.fromarray(np.full((8, 8), value)), "TIFF")).whole(8).getpixel((0, 0)) == (128,) * 3


@pytest.mark.parametrize(
    ("kind", "mode"), [("PNG", "RGBA"), ("PNG", "LA"), ("WEBP", "RGBA"), ("PNG", "P"), ("GIF", "P")]
)
def test_what_is_transparent_is_white(encode, kind, mode):
    data = encode(Image.new(mode, (8, 8)), kind, **({"transparency": 0} if mode == "P" else {}))
    assert Picture(data).whole(8).getpixel((0, 0)) == (255, 255, 255)


def test_a_motion_photo_with_the_wrong_ending(encode, small, tmp_path):
    path = tmp_path / "moving.png"
    path.write_bytes(encode(small, "JPEG") + b"\0\0\0\x18ftypmp42" + bytes(17 * 2**20))
    picture = Picture.open(bytes(path))
    assert picture.data == path.read_bytes()
    assert difference(picture.whole(160), small) < 5


def test_a_raw_file_without_a_preview_is_developed_unless_it_is_cut_short(encode):
    data = encode(None, "DNG", 6)
    whole = Picture(data).whole(160)
    assert whole.size == (120, 160)
    assert min(whole.getpixel((60, 80))) > 100
    with pytest.raises(BadPhoto, match="RAW file is damaged"):
        Picture(data[:9000])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIC"])
def test_colours_are_converted_for_the_screen(encode, kind):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    image = Image.new("RGB", (64, 64), (200, 100, 30))
    picture = Picture(encode(image, kind, icc_profile=red_for_blue))
    assert difference(picture.for_screen(picture.whole(1)), [30, 100, 200]) < 3
    for profile in (srgb, srgb[:200]):
        picture = Picture(encode(image, kind, icc_profile=profile))
        whole = picture.whole(8)
        assert picture.for_screen(whole) is whole


@pytest.mark.filterwarnings("ignore::UserWarning:PIL.*")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIC", "GIF", "BMP"])
@pytest.mark.parametrize("share", [0.02, 0.7])
def test_a_file_that_is_cut_short_is_called_damaged(encode, small, kind, share):
    data = encode(small, kind)
    with pytest.raises(BadPhoto, match="damaged"):
        Picture(data[: int(share * len(data))]).whole(64)


class Counted(io.BufferedReader):
    total = 0

    def read(self, size=-1):
        data = super().read(size)
        Counted.total += len(data)
        return data


def oversized(encode, small):
    jpeg, png, avif = (encode(small, kind) for kind in ("JPEG", "PNG", "AVIF"))
    frame, extent = jpeg.index(b"\xff\xc0") + 5, avif.index(b"ispe") + 8
    tags = b"II*\0\x08\0\0\0\x64\0" + b"".join(struct.pack("<HHII", 1000 + n, 1, 2**20, 0) for n in range(100))
    yield jpeg[:frame] + b"\xf0\0\xf0\0" + jpeg[frame + 4 :], 2**26, "260 million pixels"
    yield avif[:extent] + struct.pack(">II", 20_000, 20_000) + avif[extent + 8 :], 2**26, "260 million pixels"
    yield b"RIFF\xff\xff\0\0WEBPVP8X\x0a\0\0\0\0\0\0\0\xff\xff\0\xff\xff\0", 2**26, "260 million pixels"
    yield png[:33] + struct.pack(">I", 2**25 + 1) + b"iTXt", 2**26, "32 MiB of metadata"
    yield tags, 2**26, "32 MiB of metadata"
    yield b"words", 2**26, "not an image"
    yield jpeg, 2**30 + 1, "larger than 1 GiB"


def test_a_file_past_a_limit_is_refused_unread(encode, small, tmp_path, monkeypatch):
    monkeypatch.setattr("faceorg.photos.picture.open", lambda path, _: Counted(io.FileIO(path)), raising=False)
    path = tmp_path / "large"
    for start, size, cause in oversized(encode, small):
        with path.open("wb") as file:
            file.write(start)
            file.truncate(size)
        Counted.total = 0
        with pytest.raises(BadPhoto, match=cause):
            Picture.open(path)
        assert Counted.total < 10_000


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="the sample files are absent")
def test_files_from_cameras_and_other_programs():
    sizes, refused = {}, set()
    for path in SAMPLES.iterdir():
        try:
            picture = Picture.open(path)
            picture.for_screen(picture.whole(64))
            sizes[path.name] = picture.width, picture.height
        except BadPhoto:
            refused.add(path.name)
    assert refused == {"beach.jpg", "imageSizeError.jpg", "Nikon.nef", "IMG_1361.dng"}
    assert sizes["g4_orientation_6.tif"] == (590, 88)
    assert sizes["Issue 473 (Java).webp"] == (240, 320)
    assert sizes["RAW_KODAK_DC50_é.KDC"] == (768, 512)


def test_the_list_of_endings_loads_no_decoder():
    code = "import sys, faceorg.photos.formats; print({'PIL', 'rawpy', 'pillow_heif'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "set()\n"


def test_a_scan_leaves_pillows_settings_alone(models, photos, tmp_path):
    code = """
import sys, warnings
from PIL import Image, ImageFile, PngImagePlugin as Png
def settings():
    limits = Image.MAX_IMAGE_PIXELS, Png.MAX_TEXT_CHUNK, Png.MAX_TEXT_MEMORY, ImageFile.LOAD_TRUNCATED_IMAGES
    return limits, Image.core.get_blocks_max(), [one for one in warnings.filters if "PIL" in str(one)]
before = settings()
from faceorg import Library
with Library(sys.argv[1], models=sys.argv[2]) as library:
    assert library.scan(sys.argv[3]).faces
assert settings() == before, (before, settings())
"""
    for photo in sorted(photos.iterdir())[1:]:
        photo.unlink()
    done = subprocess.run([sys.executable, "-c", code, tmp_path / "library", models, photos], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "GIF", "BMP", "AVIF", "HEIC", "DNG"])
def test_our_pixel_limit_applies_and_pillows_does_not(encode, small, kind, monkeypatch):
    data = encode(small, kind)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
    piece = Picture(data).piece((-20, 0, 160, 120), (180, 120))
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)
    assert piece.getpixel((5, 5)) == (0, 0, 0)
    assert difference(piece.crop((20, 0, 180, 120)), small) < 8
    monkeypatch.setattr("faceorg.photos.limits.MAX_PIXELS", 160 * 120 - 1)
    with pytest.raises(BadPhoto, match="million pixels"):
        Picture(data)


@pytest.mark.parametrize("add", ["add_text", "add_itxt"])
def test_png_text_may_pass_pillows_limit_but_not_ours(encode, small, add):
    def with_notes(count):
        notes = PngImagePlugin.PngInfo()
        for number in range(count):
            getattr(notes, add)(f"note {number}", "a" * 12 * 2**20, zip=True)
        return encode(small, "PNG", pnginfo=notes)

    assert difference(Picture(with_notes(2)).whole(160), small) == 0
    with pytest.raises(BadPhoto, match="32 MiB of metadata"):
        Picture(with_notes(3))
