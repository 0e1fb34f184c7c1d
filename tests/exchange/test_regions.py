from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faceorg.errors import InputError
from faceorg.exchange.face_table import write_face_table
from faceorg.exchange.tags import picasa
from faceorg.exchange.tags.regions import Region, pair_up
from faceorg.exchange.tags.xmp import read_regions
from faceorg.exchange.tags.xmp_writing import with_names, writable_name
from faceorg.geometry import Box

ANN, BOB = Region("Ann", Box(0.1, 0.2, 0.2, 0.4)), Region("Bob", Box(0.6, 0.1, 0.3, 0.3))
FUZZ = settings(max_examples=150, derandomize=True, deadline=None, database=None)
THEIRS = b"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<!-- a remark -->
<r:Description r:about="" xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/" xmlns:e="urn:editor"
  xmlns:a="http://ns.adobe.com/xmp/sType/Area#" xmlns:dc="http://purl.org/dc/elements/1.1/" e:Exposure="+1">
<dc:subject><r:Bag><r:li>Bob</r:li><r:li>beach</r:li></r:Bag></dc:subject>
<m:Regions><r:Description><m:RegionList><r:Seq>
<r:li><r:Description m:Name="Ann" m:Type="Face"><m:Area a:x="0.2" a:y="0.4" a:w="0.2" a:h="0.4"/></r:Description></r:li>
<r:li><r:Description m:Name="Rex" m:Type="Pet"><m:Area a:x="0.5" a:y="0.8" a:w="0.1" a:h="0.1"/></r:Description></r:li>
</r:Seq></m:RegionList></r:Description></m:Regions>
</r:Description></r:RDF></x:xmpmeta>
<?xpacket end="w"?>"""
INI = b"[Contacts2]\r\nb8e4=Ann;;\r\n[A.jpg]\r\nfaces=rect64(4000c0008000),b8e4;rect64(1),ffffffffffffffff\r\n"


def write(old, *regions, known=True):
    return with_names(old, regions, (400, 300), lambda _: known)


def plain(regions):
    return [(region.name, [round(number, 4) for number in region.box]) for region in regions]


@pytest.mark.parametrize(
    "data",
    [
        THEIRS,
        b"\xef\xbb\xbf" + THEIRS,
        THEIRS + b"\0\0",
        THEIRS.decode().encode("utf-16"),
        THEIRS.decode().encode("utf-16-le"),
        THEIRS.decode().encode("utf-16-be"),
        THEIRS.replace(b'"0.', b'"0,'),
    ],
    ids=["plain", "marked", "padded", "utf-16", "little-endian", "big-endian", "commas"],
)
def test_faces_are_read_and_pets_are_not(data):
    assert list(map(plain, read_regions(data))) == [[], plain([ANN]), []]


@pytest.mark.parametrize("number", [b"nan", b"inf", b"-0.2", b"0", b"", b"wide"])
def test_a_region_without_a_place_is_left_out(number):
    assert read_regions(THEIRS.replace(b'a:w="0.2"', b'a:w="%s"' % number)) == [[], [], []]


def test_entities_are_refused(tmp_path):
    (tmp_path / "other.txt").write_text("Eve")
    declared = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'.encode()
    with pytest.raises(InputError, match="DOCTYPE"):
        read_regions(declared + THEIRS.replace(b"beach", b"&e;"))


def test_only_what_we_added_is_taken_out():
    both = write(THEIRS, ANN, BOB)
    assert list(map(plain, read_regions(both))) == [plain([BOB]), plain([ANN]), []]
    assert write(both, ANN, BOB) is None
    neither = write(both)
    assert read_regions(neither) == read_regions(THEIRS)
    assert b">Ann<" in both and b">Ann<" not in neither
    for kept in (b">Bob<", b">beach<", b'e:Exposure="+1"', b'"Rex"', b"a remark", b"xpacket begin", b"xpacket end"):
        assert kept in neither


def test_another_librarys_regions_and_one_renamed_since_stay():
    ours = write(None, ANN)
    assert write(ours, known=False) is None
    assert plain(read_regions(write(ours.replace(b"Name>Ann<", b"Name>Anna<")))[1])[0][0] == "Anna"


def test_neighbours_pair_with_their_own_detections():
    heads = [Box(0.1, 0.1, 0.3, 0.4), Box(0.3, 0.1, 0.3, 0.4), Box(0.8, 0.8, 0.1, 0.1)]
    assert pair_up(heads, [Box(0.37, 0.2, 0.15, 0.2), Box(0.18, 0.2, 0.15, 0.2)]) == {0: 1, 1: 0}


def test_a_region_round_a_whole_crowd_is_not_the_small_face_at_its_centre():
    assert pair_up([Box(0.1, 0.1, 0.8, 0.8)], [Box(0.48, 0.48, 0.04, 0.04)]) == {}


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("trip/.picasa.ini", "[Contacts2]\n00b8e4=Zoë;;\n"),
        ("trip/.picasa.ini", "stray line\n[Contacts]\nb8e4=Zoë\n"),
        ("trip/.picasa.ini", '[Contacts2]\nb8e4 = "Zoë;;"\n'),
        (".picasa.ini", "\ufeff[Contacts2]\nB8E4=Zoë;zoe@example.com;\n"),
        ("contacts.xml", '<contacts><contact id="b8e4" name="Zoë"/></contacts>'),
    ],
)
def test_picasa_contacts_are_found(tmp_path, file, text):
    (tmp_path / "trip").mkdir()
    (tmp_path / "trip/Picasa.ini").write_bytes(INI.replace(b"2]\r\nb8e4=Ann;;", b"]\nb8e4=zoe_lh,4af3"))
    assert picasa.Picasa(pytest.fail).regions(tmp_path / "trip/a.JPG") == []
    (tmp_path / file).write_text(text, encoding="utf-8")
    assert plain(picasa.Picasa(pytest.fail).regions(tmp_path / "trip/a.JPG")) == [("Zoë", [0, 0.25, 0.75, 0.25])]


@pytest.mark.parametrize(
    ("name", "cell"),
    [("=1+1", "'=1+1"), ("＝A1", "'＝A1"), ("007", "'007"), ("3/4", "'3/4"), ("1e5", "'1e5"), ("True", "'True")]
    + [(name, name) for name in ("Ann", "50 Cent", "李")],
)
def test_a_name_stays_text_in_a_spreadsheet(tmp_path, name, cell):
    write_face_table(tmp_path / "faces.csv", [(1, "/a.jpg", 0, 0, 9, 9, 1, name, 1)])
    assert (tmp_path / "faces.csv").read_text(encoding="utf-8").splitlines()[1].split(",")[7] == cell


def test_the_files_of_real_programs_are_read():
    sidecar = Path(__file__).resolve().parents[3] / "shared/photos/regions/flatxmp.xmp"
    if not sidecar.exists():
        pytest.skip("needs the sample files")
    assert [region.name for region in read_regions(sidecar.read_bytes())[1]] == ["Person1", "Person2"]


@st.composite
def damaged(draw, data):
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        piece = draw(st.binary(max_size=3) | st.sampled_from([b"9e999", b"-", b"<r:li/>", b"<!---->", b"x", b","]))
        data = data[:at] + piece + data[at + draw(st.integers(0, 3)) :]
    return data


def inside(box):
    return min(box) >= 0 and box.x + box.width <= 1 + 1e-9 and box.y + box.height <= 1 + 1e-9


@FUZZ
@given(damaged(THEIRS))
def test_damaged_xmp_is_refused_or_else_read_and_written_whole(data):
    try:
        before, new = read_regions(data), write(data, BOB)
    except InputError:
        return
    assert all(inside(region.box) for found in before for region in found)
    assert list(map(plain, read_regions(new))) == [plain([BOB]), plain(before[1]), []]
    assert write(new, BOB) is None


@FUZZ
@given(damaged(INI))
def test_a_damaged_ini_file_gives_only_sound_boxes(data):
    with suppress(InputError):
        sections = picasa.parse_ini(data)
        assert all(picasa.contacts_in(sections).values())
        assert all(inside(box) for one in sections.values() for _, box in picasa.parse_faces(one.get("faces", "")))


@FUZZ
@given(st.text(min_size=1).map(writable_name).map(str.strip).filter(bool))
def test_any_name_comes_back(name):
    assert read_regions(write(THEIRS, Region(name, BOB.box)))[0][0].name == name


@pytest.mark.parametrize("name", ["Zoë", "Łukasz", "Иван"])
def test_a_picasa_name_is_read_exactly_or_not_at_all(name):
    ini = f"[Contacts2]\r\nab={name};;\r\n"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        assert picasa.contacts_in(picasa.parse_ini(ini.encode(encoding))) == {"ab": name}
    code_page = {"Zoë": "cp1252", "Łukasz": "cp1250", "Иван": "cp1251"}[name]
    with pytest.raises(InputError, match="save it as UTF-8"):
        picasa.parse_ini(ini.encode(code_page))
