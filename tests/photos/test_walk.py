import os

from faceorg.photos.walk import Unreachable, walk


def test_each_photo_is_found_once_by_its_real_name(tmp_path):
    (tmp_path / "b" / ".cache").mkdir(parents=True)
    for name in ("b/2.JPG", "b/.cache/3.jpg", "1.png", "._1.png", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "a").symlink_to(tmp_path / "b")
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.jpg")
    found = [file.path for file in walk([tmp_path / "b", tmp_path, tmp_path])]
    assert found == [bytes(tmp_path / "1.png"), bytes(tmp_path / "b/2.JPG")]


def test_a_missing_folder_is_unreachable(tmp_path):
    (found,) = walk([tmp_path / "away"])
    assert isinstance(found, Unreachable)
    assert found.path == bytes(tmp_path / "away")
