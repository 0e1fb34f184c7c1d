"""Packs in InsightFace's layout, and changing to one. Most embed with SFace, whose right output is known."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from faceorg import Library
from faceorg.cli import main
from faceorg.errors import Cancelled, FaceorgError
from faceorg.photos.picture import Picture
from faceorg.progress import silent
from faceorg.vision.finder import overview_of
from faceorg.vision.packs import packs

SCRFD = Path(__file__).resolve().parents[3] / "shared" / "models" / "scrfd" / "scrfd_500m_kps.onnx"
needs_scrfd = pytest.mark.skipif(not SCRFD.exists(), reason="SCRFD is not beside the checkout")
MOBILE = SCRFD.parents[1] / "mbf"
needs_mobile = pytest.mark.skipif(not MOBILE.exists(), reason="MobileFaceNet is not beside the checkout")


def blind_detector():
    """SCRFD's inputs and outputs, with every score 0."""
    shapes = [(2 * (640 // stride) ** 2, size) for size in (1, 4, 10) for stride in (8, 16, 32)]
    outputs = [helper.make_tensor_value_info(f"o{n}", TensorProto.FLOAT, shape) for n, shape in enumerate(shapes)]
    sizes = [numpy_helper.from_array(np.array(shape, np.int64), f"s{n}") for n, shape in enumerate(shapes)]
    nodes = [helper.make_node("ConstantOfShape", [f"s{n}"], [f"o{n}"]) for n in range(len(shapes))]
    nodes.append(helper.make_node("Identity", ["image"], ["unseen"]))
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, (1, 3, 640, 640))
    graph = helper.make_graph(nodes, "blind", [image], outputs, sizes)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)


@pytest.fixture(scope="module")
def own(models, tmp_path_factory):
    """Its SFace takes pixels from −1 to 1 as ArcFace does, and gives its numbers twice over."""
    model, folder = onnx.load(packs.networks(models, silent).embedder), tmp_path_factory.mktemp("own")
    graph = model.graph
    nodes = list(graph.node)
    start = next(number for number, node in enumerate(nodes) if node.op_type == "Conv")
    nodes[start].input[0] = graph.input[0].name
    nodes = [*nodes[start:], helper.make_node("Concat", [graph.output[0].name] * 2, ["twice"], axis=1)]
    output = helper.make_tensor_value_info("twice", TensorProto.FLOAT, (1, 256))
    graph.CopyFrom(helper.make_graph(nodes, "own", graph.input, [output], graph.initializer))
    onnx.save(model, folder / "a.onnx")
    onnx.save(blind_detector(), folder / "b.onnx")
    return folder


@pytest.fixture
def seeing(own, tmp_path):
    folder = shutil.copytree(own, tmp_path / "seeing")
    shutil.copyfile(SCRFD, folder / "b.onnx")
    return folder


@pytest.fixture
def later(photos, tmp_path):
    """A folder with one photo of three faces, taken out of `photos`, which keeps 6 faces."""
    (tmp_path / "later").mkdir()
    shutil.move(photos / "photo-5.jpg", tmp_path / "later")
    for number in (0, 2, 4, 7, 8, 9):
        (photos / f"photo-{number}.jpg").unlink()
    shutil.copy(photos / "photo-1.jpg", photos / "copy.jpg")
    return tmp_path / "later"


@pytest.fixture
def scanned(photos, later, models, tmp_path):
    with Library(tmp_path / "scanned", models=models) as library:
        library.scan(photos)
        library.split([1, 2], "Ada")
        library.remove([3])
        yield library


def vectors(library):
    return library._open.store.embeddings.face_set()[1].embedding


def cosines(new, old):
    return np.sum(new[:, :128] * old, axis=1) / np.linalg.norm(new[:, :128], axis=1) / np.linalg.norm(old, axis=1)


def said(library):
    return library.faces(), library.people(), library.corrections()


def stop(stage, done, total):
    if done:
        raise Cancelled


def test_a_change_keeps_every_name_and_correction_and_can_be_taken_back(scanned, own):
    before, old = said(scanned), vectors(scanned)
    change = scanned.use_pack(own)
    assert (change.pack, change.faces, change.left_out) == (scanned.pack(), 5, 0)
    assert vectors(scanned).shape == (5, 256)
    assert cosines(vectors(scanned), old).min() > 0.99
    assert said(scanned) == before
    assert scanned.undo().kind == "remove"
    assert scanned.redo().kind == "remove"
    scanned.use_pack("sface")
    assert cosines(vectors(scanned), old).min() > 0.99
    assert (said(scanned), scanned.pack()) == (before, "sface")


def test_a_stopped_change_resumes_and_takes_in_faces_added_meanwhile(scanned, own, later, models):
    old = vectors(scanned)
    with pytest.raises(Cancelled):
        scanned.use_pack(own, progress=stop)
    assert scanned.pack() == "sface"
    assert np.array_equal(vectors(scanned), old)
    steps = []

    def scan_meanwhile(stage, done, total):
        if not steps:
            with Library(scanned.path, models=models) as other:
                other.scan(later)
        steps.append((done, total))

    assert scanned.use_pack(scanned.next_pack(), progress=scan_meanwhile).faces == 8
    assert (steps[0], steps[-1]) == ((2, 5), (8, 8))
    assert (vectors(scanned).shape, scanned.next_pack()) == ((8, 256), None)


def test_asking_for_the_present_pack_ends_a_change(scanned, own, models):
    def change_back(stage, done, total):
        with Library(scanned.path, models=models) as other:
            other.use_pack("sface")

    with pytest.raises(FaceorgError, match="took over"):
        scanned.use_pack(own, progress=change_back)
    assert (scanned.pack(), scanned.next_pack(), vectors(scanned).shape) == ("sface", None, (5, 128))


def test_thumbnails_stand_in_for_absent_and_replaced_photos(scanned, own, photos, later):
    old = vectors(scanned)
    shutil.copy(photos / "photo-1.jpg", photos / "photo-3.jpg")
    for name in ("photo-1.jpg", "copy.jpg", "photo-6.jpg"):
        (photos / name).unlink()
    assert scanned.use_pack(own).left_out == 0
    assert cosines(vectors(scanned), old).min() > 0.9


@pytest.mark.parametrize("absent", [False, True])
def test_a_drawn_box_gets_the_face_that_the_new_pack_finds_in_it(scanned, own, photos, absent):
    old = vectors(scanned)
    scanned.use_pack(own)
    with scanned._open.store.transaction():
        scanned._open.store.run("UPDATE faces SET drawn = 1, x = x + 9")
        scanned._open.store.run("DELETE FROM embeddings WHERE face = 2")
    if absent:
        shutil.rmtree(photos)
    assert scanned.use_pack("sface").left_out == 0
    assert cosines(vectors(scanned), old).min() > (0.5 if absent else 0.99)


def test_a_face_without_pixels_keeps_its_name(scanned, own, photos, monkeypatch):
    before = said(scanned)
    monkeypatch.setattr(scanned._open.thumbnails, "face", lambda _: None)
    away = photos.rename(photos.with_name("away"))
    with pytest.raises(FaceorgError, match="unchanged"):
        scanned.use_pack(own)
    away.rename(photos)
    for name in ("photo-1.jpg", "copy.jpg"):
        (photos / name).unlink()
    change = scanned.use_pack(own)
    assert (change.faces, change.left_out, said(scanned)) == (3, 2, before)


def test_a_network_that_cannot_run_is_refused_by_name(scanned, own, tmp_path):
    model, folder = blind_detector(), shutil.copytree(own, tmp_path / "bytes")
    onnx.save(model, folder / "b.onnx")
    scanned.use_pack(folder)
    name, model.graph.input[0].type.tensor_type.elem_type = scanned.pack(), TensorProto.UINT8
    onnx.save(model, folder / "b.onnx")
    with pytest.raises(FaceorgError, match=r"Cannot run the model .*detector\.onnx"):
        scanned.use_pack(folder)
    assert (scanned.pack(), scanned.next_pack()) == (name, None)


def test_an_album_file_cannot_change_pack(own, tmp_path):
    np.savez(tmp_path / "album.npz", embedding=np.eye(4))
    with Library() as library:
        library.import_album(tmp_path / "album.npz")
        with pytest.raises(FaceorgError, match="no pixels"):
            library.use_pack(own)


@needs_scrfd
def test_later_scans_use_the_new_pack_without_its_folder(scanned, seeing, photos, later, capsys):
    library = ["--library", str(scanned.path), "--json"]
    assert main(["models", "--use", str(seeing), *library]) == 0
    with Library(models=seeing) as from_the_start:
        from_the_start.scan(photos)
        assert np.allclose(vectors(scanned), vectors(from_the_start))
    shutil.rmtree(seeing)
    assert main(["models", *library]) == 0
    change, status = map(json.loads, capsys.readouterr().out.splitlines())
    assert (status["name"], status["ready"]) == (change["pack"], True)
    assert scanned.scan(later).faces == 3
    assert vectors(scanned).shape == (8, 256)


@needs_scrfd
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_scrfd_with_sface_as_published_agrees_with_insightface(models, six_people, astronaut, tmp_path, monkeypatch):
    monkeypatch.setenv("QT_QPA_FONTDIR", "mine")
    for path in (SCRFD, next(models.glob("*sface*.onnx"))):
        shutil.copy(path, tmp_path)
    networks = packs.networks(tmp_path, silent)
    finder = networks.finder()
    assert os.environ["QT_QPA_FONTDIR"] == "mine"

    def embeddings(image):
        image.save(tmp_path / "photo.bmp")
        picture = Picture.open(tmp_path / "photo.bmp")
        return np.array([face.embedding for face in finder.faces(picture, overview_of(picture))])

    from insightface.model_zoo import get_model
    from insightface.utils.face_align import norm_crop

    bgr = np.ascontiguousarray(np.asarray(six_people)[:, :, ::-1])
    boxes, landmarks = get_model(str(networks.detector)).detect(bgr)
    embedder, ours = get_model(str(networks.embedder)), embeddings(six_people)
    theirs = np.vstack([embedder.get_feat(norm_crop(bgr, points)) for points in landmarks[np.argsort(boxes[:, 0])]])
    assert len(ours) == 6
    assert cosines(ours, theirs).min() > 0.98
    assert cosines(ours, np.roll(ours, 1, axis=0)).max() < 0.5  # with the wrong scaling, strangers look alike
    assert len(embeddings(astronaut.crop((160, 50, 290, 190)).resize((1300, 1400)))) == 1


def sizes_of_people(library):
    return sorted(np.unique([face.person for face in library.faces() if face.person], return_counts=True)[1].tolist())


@needs_mobile
def test_a_real_pack_runs_from_scan_to_review_and_changes_both_ways(photos, models, tmp_path):
    last = shutil.move(photos / "photo-7.jpg", tmp_path)
    with Library(tmp_path / "library", models=MOBILE) as library:
        assert library.scan(photos).faces == 22
        mobile, first = library.pack(), vectors(library)
        assert (first.shape, sizes_of_people(library)) == ((22, 512), [3, 5, 5, 6])
        library.split([1], "Ada")
        library.undo()
        library.rename(library.person_of(1), "Ada")
        while question := library.next_question():
            library.answer(question, rejected=range(len(question.candidates)))
    with Library(tmp_path / "library", models=models) as library:
        before = said(library)
        assert library.use_pack("sface").left_out == 0
        assert (vectors(library).shape, said(library)) == ((22, 128), before)
        assert library.use_pack(MOBILE).pack == mobile
        assert np.allclose(vectors(library), first, atol=1e-3)
        assert said(library) == before
        shutil.move(last, photos)
        library.scan(photos)
        assert sizes_of_people(library) == [4, 5, 5, 6]
