import pytest
from PIL import Image

from faceorg.arrays import unit
from faceorg.errors import InputError
from faceorg.library.importing.datasets import load_labelled
from tests import synthetic


def test_embeddings_need_no_models(tmp_path):
    path = synthetic.save(tmp_path / "a.npz", synthetic.arrays([3]))
    assert [len(one.face_set) for one in load_labelled([path], tmp_path / "absent")] == [3]


def test_every_readable_picture_gives_its_main_face(tmp_path, models, astronaut, six_people, caplog):
    pictures = {
        "1/crowd.jpg": six_people.crop((200, 140, 834, 540)),
        "2/blank.jpg": Image.new("RGB", (50, 60), "grey"),
        "3/portrait.jpg": astronaut,
        "3/tight.jpg": astronaut.crop((182, 78, 268, 172)).resize((430, 470)),
    }
    for name, picture in pictures.items():
        (tmp_path / "trip" / name).parent.mkdir(parents=True, exist_ok=True)
        picture.save(tmp_path / "trip" / name)
    (tmp_path / "trip/1/broken.jpg").write_text("no picture")
    steps = []
    (found,) = load_labelled([tmp_path], models, lambda *step: steps.append(step[1:]))
    album = found.face_set
    assert (album.person.tolist(), found.arrays["damage"].tolist()) == ([-1, -1, 3, 3], [0, 2, 0, 0])
    assert album.box[0, 0] < 317 < album.box[0, 0] + album.box[0, 2]
    assert (album.score > 0.5).tolist() == [True, False, True, True]
    assert unit(album.embedding[2]) @ unit(album.embedding[3]) > 0.6
    assert "broken.jpg" in caplog.text
    assert (album.model, steps[-1]) == ("sface", (5, 5))


def test_an_album_with_no_readable_picture_is_an_error(tmp_path, models):
    (tmp_path / "Ada").mkdir()
    (tmp_path / "Ada/a.jpg").touch()
    with pytest.raises(InputError, match=r"No picture .*a\.jpg"):
        load_labelled([tmp_path], models)
