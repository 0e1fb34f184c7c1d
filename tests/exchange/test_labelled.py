import numpy as np
import pytest

from faceorg.errors import InputError
from faceorg.exchange.datasets.labelled import photo_layout, read_labelled
from tests import synthetic

ROWS = np.arange(1, 13, dtype="<f4").reshape(3, 4)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def test_album_files_keep_their_bank_columns(tmp_path):
    synthetic.save(tmp_path / "b.npz", synthetic.arrays([3]) | {"damage": np.arange(3)})
    synthetic.save(tmp_path / "a.npz", synthetic.arrays([2], 2))
    a, b = read_labelled(tmp_path)
    assert (a.name, a.face_set.person.tolist(), a.arrays) == ("a", [0, 0, -1, -1], {})
    assert b.arrays["damage"].tolist() == [0, 1, 2]
    assert photo_layout(tmp_path) is None


def test_an_album_without_labels_is_refused(tmp_path):
    np.savez(tmp_path / "a.npz", embedding=ROWS)
    with pytest.raises(InputError, match=r"a\.npz has no labels"):
        read_labelled(tmp_path / "a.npz")


@pytest.mark.parametrize("given", ["x.bin", "x.meta", "."])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_bin_and_meta(tmp_path, given, encoding):
    write(tmp_path, {"x.bin": ROWS.tobytes(), "x.meta": "7\r\n\r\n 7 \r-1\n\n".encode(encoding)})
    (found,) = read_labelled(tmp_path / given)
    np.testing.assert_array_equal(found.face_set.embedding, ROWS)
    assert found.face_set.person.tolist() == [7, 7, -1]


def test_labels_written_by_numpy(tmp_path):
    ROWS.tofile(tmp_path / "x.bin")
    np.savetxt(tmp_path / "x.meta", [0, 1203, -1])
    assert read_labelled(tmp_path)[0].face_set.person.tolist() == [0, 1203, -1]


@pytest.mark.parametrize("label", ["1.5", "1,203", "nan", "inf", "1e999999999", "9" * 19, "1 2"])
def test_a_label_that_is_no_whole_number_is_refused(tmp_path, label):
    write(tmp_path, {"x.bin": b"1234", "x.meta": label})
    with pytest.raises(InputError, match="line 1 should be a whole number"):
        read_labelled(tmp_path)


def test_bin_and_meta_in_the_published_folders(tmp_path):
    write(tmp_path, {"features/x.bin": ROWS.tobytes(), "labels/x.meta": "0\n1\n2"})
    assert read_labelled(tmp_path / "features/x.bin")[0].face_set.person.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    "files, message",
    [
        ({}, "holds no labelled faces"),
        ({"x.bin": b"1234"}, r"x\.bin: it needs x\.meta"),
        ({"x.meta": "1"}, r"x\.meta: it needs x\.bin"),
        ({"x.bin": b"1234", "x.meta": "\n"}, r"x\.meta: it has no labels"),
        ({"x.bin": b"1234", "x.meta": "1\n2"}, r"x\.bin: its 4 bytes"),
        ({"x.bin": b"1234", "x.meta": "\nAda"}, r"x\.meta: line 2 .*'Ada'"),
        ({"a/l.txt": "1.jpg\n3\n1 2\n2.jpg\n3"}, r"l\.txt: a GFW list has 3 lines"),
        ({"a/l.txt": "1.jpg\n3\n1 2\n2.jpg\n3\n1"}, r"l\.txt: line 6 .* 2 numbers"),
        ({"a/l.txt": "1.jpg\n0\n1 2"}, r"l\.txt: ids start at 1, but line 2"),
    ],
)
def test_errors_name_the_file_and_the_cause(tmp_path, files, message):
    write(tmp_path, files)
    with pytest.raises(InputError, match=message):
        read_labelled(tmp_path)


@pytest.mark.parametrize("box", ["", "0 0 9 9\r\n"])
def test_a_gfw_list_gives_its_pictures_or_else_its_features(tmp_path, box):
    text = "".join(f"/elsewhere/trip/{n}.jpg\r\n{box}{n}\r\n0.5 {n}\r\n\r\n" for n in (1, 2, 3))
    write(tmp_path, {"trip/faces.txt": "\ufeff" + text, "readme.txt": "About\nthis"})
    assert photo_layout(tmp_path) is None
    (listed,) = read_labelled(tmp_path)
    assert listed.face_set.embedding[:, 1].tolist() == [1, 2, 3]
    write(tmp_path, {f"trip/{n}.jpg": "" for n in (1, 2, 3)})
    (album,) = photo_layout(tmp_path)
    assert album.paths == tuple(tmp_path / f"trip/{n}.jpg" for n in (1, 2, 3))
    assert album.person.tolist() == listed.face_set.person.tolist() == [-1, -1, 3]
    assert album.arrays["damage"].tolist() == listed.arrays["damage"].tolist() == [0, 2, 0]


def test_gfw_with_a_folder_per_id(tmp_path):
    write(tmp_path, dict.fromkeys(["a/1/x.jpg", "a/2/x.jpg", "a/3/x.jpg", "a/3/y.jpg", "b/4/x.png"], ""))
    found = [(one.name, one.person.tolist(), one.arrays["damage"].tolist()) for one in photo_layout(tmp_path)]
    assert found == [("a", [-1, -1, 3, 3], [0, 2, 0, 0]), ("b", [4], [0])]


def test_a_folder_per_person(tmp_path):
    write(tmp_path, dict.fromkeys(["1/x.JPG", "1/2020/y.jpg", "1/._x.jpg", "2/x.jpg", "3/notes.txt"], ""))
    (album,) = photo_layout(tmp_path)
    assert ([path.name for path in album.paths], album.person.tolist()) == (["x.JPG", "y.jpg", "x.jpg"], [0, 0, 1])


@pytest.mark.parametrize("one, other", [("2019", "2020"), ("01", "02")], ids=["years", "months"])
def test_a_person_sorted_by_date_is_not_a_gfw_album(tmp_path, one, other):
    write(tmp_path, dict.fromkeys([f"Ada/{one}/x.jpg", f"Ada/{other}/x.jpg", f"Bo/{other}/x.jpg"], ""))
    (album,) = photo_layout(tmp_path)
    assert album.person.tolist() == [0, 0, 1]
