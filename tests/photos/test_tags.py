import struct
import zlib
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ImageOps

from faceorg.photos.containers import parts_of
from faceorg.photos.containers.heif import box_orientation
from faceorg.photos.identity import content_key
from faceorg.photos.metadata import xmp_in
from faceorg.photos.picture import BadPhoto, Picture

KINDS = ["JPEG", "MPO", "PNG", "WEBP", "TIFF", "AVIF", "HEIC", "DNG"]
PACKET = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><a exif:DateTimeOriginal="2019-05-01T09:30+02:00"/></x:xmpmeta>'
TAKEN = datetime(2019, 5, 1, 9, 30, tzinfo=UTC).timestamp()


def hash_of(data):
    return content_key(data, 1).split("/")[0]


def with_late_chunk(png, chunk):
    return png[:-12] + struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) + png[-12:]


def test_tags_that_exiftool_writes_are_read_and_leave_the_hash_alone(encode, small, exiftool, tmp_path):
    before = {tmp_path / f"photo.{kind}": encode(small, kind) for kind in [*KINDS, "GIF"]}
    for path, data in before.items():
        path.write_bytes(data)
    tags = ["-XMP:Subject=Zoë", "-XMP:DateTimeOriginal=2019:05:01 09:30:00", "-EXIF:Artist=Someone"]
    exiftool(*tags, "-EXIF:Orientation#=6", "-QuickTime:Rotation#=3", *before)
    for path, data in before.items():
        picture = Picture.open(path)
        assert ["Zoë".encode() in packet for packet in picture.xmp] == [True], path
        assert picture.taken == TAKEN, path
        if path.suffix != ".GIF":
            assert hash_of(picture.data) == hash_of(data), path
        if path.suffix not in (".GIF", ".HEIC", ".AVIF"):
            assert content_key(picture.data, picture.orientation) == hash_of(data) + "/6", path


@pytest.mark.parametrize("kind", KINDS)
def test_the_hash_follows_the_pixels_and_not_their_turn(encode, small, kind):
    upright = hash_of(encode(small, kind))
    assert hash_of(encode(small, kind, 6)) == upright != hash_of(encode(ImageOps.mirror(small), kind))


def test_a_motion_photo_is_the_same_without_its_video(encode, small):
    still = encode(small, "JPEG")
    assert hash_of(still + b"\0\0\0\x18ftypmp42\xff\xd9 frames") == hash_of(still)


def test_extended_xmp_is_joined(encode, small, exiftool, tmp_path):
    path, text = tmp_path / "photo.jpg", tmp_path / "text"
    path.write_bytes(encode(small, "JPEG"))
    text.write_text(" ".join(map(str, range(40_000))))
    exiftool(f"-XMP:Description<={text}", path)
    main, extended = Picture.open(path).xmp
    assert b"HasExtendedXMP" in main
    assert text.read_bytes() in extended


@pytest.mark.parametrize(
    "chunk",
    [
        b"iTXtXML:com.adobe.xmp\0\0\0\0\0" + PACKET,
        b"iTXtXML:com.adobe.xmp\0\1\0en\0\0" + zlib.compress(PACKET),
        b"tEXtXML:com.adobe.xmp\0" + PACKET,
        b"zTXtRaw profile type xmp\0\0" + zlib.compress(b"\nxmp\n  99\n" + PACKET.hex("\n", 36).encode()),
    ],
    ids=["plain", "packed", "latin", "hexadecimal"],
)
def test_xmp_after_the_pixels_of_a_png(encode, small, chunk):
    picture = Picture(with_late_chunk(encode(small, "PNG"), chunk))
    assert (picture.xmp, picture.taken) == ((PACKET,), TAKEN)


def test_xmp_that_unpacks_past_the_limit_is_refused(encode, small):
    chunk = b"zTXtXML:com.adobe.xmp\0\0" + zlib.compress(bytes(2**25 + 1), 1)
    with pytest.raises(BadPhoto, match="32 MiB of metadata"):
        Picture(with_late_chunk(encode(small, "PNG"), chunk))


@pytest.mark.filterwarnings("ignore::UserWarning:PIL.*")
@pytest.mark.parametrize("kind", [*KINDS, "GIF"])
def test_damage_anywhere_gives_a_photo_or_a_cause(encode, small, kind):
    sound = encode(small, kind, 7, xmp=PACKET)
    edits = st.tuples(st.integers(0, 700), st.binary(max_size=4) | st.sampled_from([bytes(4), b"\xff" * 4]))

    @settings(max_examples=150, deadline=None, database=None, derandomize=True)
    @given(st.lists(edits, max_size=4), st.none() | st.integers(1, 900))
    def check(changes, length):
        damaged = bytearray(sound)
        for at, new in changes:
            damaged[at : at + len(new)] = new
        data = bytes(damaged[:length])
        assert 1 <= box_orientation(data) <= 8
        with suppress(BadPhoto):
            parts = parts_of(data)
            assert all(0 <= start <= end <= len(data) for _, start, end in parts)
            assert all(xmp_in(data, parts))
            assert len(hash_of(data)) == 32
            picture = Picture(data)
            if picture.width * picture.height < 10**6:
                assert max(picture.for_screen(picture.whole(32)).size) == 32

    check()
