import random
import struct

import pytest

from faceorg.photos.picture import BadPhoto, Picture


def samsung(video):
    block = b"\0\0\1\x0a" + struct.pack("<I", 14) + b"Image_UTC_Data1535803200123" + video
    index = b"SEFH" + struct.pack("<II", 106, 1) + b"\0\0\1\x0a" + struct.pack("<II", len(block), len(block))
    return block + index + struct.pack("<I", len(index)) + b"SEFT"


ENDINGS = {
    "none": b"",
    "half a marker": b"\xff",
    "a wrong marker": b"\xff\xd8\xff\xd8",
    "a trailer": samsung(b""),
    "a trailer with a video": samsung(random.Random(0).randbytes(20_000)),
}
KINDS = {"baseline": {}, "progressive": {"progressive": True}, "restarts": {"restart_marker_rows": 1}}


@pytest.fixture(params=KINDS)
def whole(request, small, encode):
    return encode(small, "JPEG", **KINDS[request.param])


@pytest.mark.parametrize("ending", ENDINGS)
def test_whole_pixels_are_read_whatever_follows(whole, ending):
    assert Picture(whole[:-2] + ENDINGS[ending]).whole(160).tobytes() == Picture(whole).whole(160).tobytes()


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_cut_photo_is_reported_whatever_follows(whole, ending):
    last_marker = max(whole.rfind(marker) for marker in (b"\xff\xda", b"\xff\xd6"))
    for kept in (len(whole) // 2, len(whole) - 40, last_marker):
        with pytest.raises(BadPhoto, match="damaged"):
            Picture(whole[:kept] + ENDINGS[ending]).whole(160)
