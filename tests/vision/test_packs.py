import hashlib
import json
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from faceorg.errors import Cancelled, FaceorgError, InputError
from faceorg.places import bundled
from faceorg.progress import silent
from faceorg.vision import packs


@pytest.fixture
def hub(models, tmp_path, monkeypatch):
    """A server on loopback, and a manifest that points at it."""
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    manifest = json.loads((bundled("models") / "packs.json").read_text())
    for role, pattern in (("detector", "face_detection_yunet*.onnx"), ("embedder", "face_recognition_sface*.onnx")):
        data = next(models.glob(pattern)).read_bytes()
        (tmp_path / role).write_bytes(data)
        url = f"http://127.0.0.1:{server.server_port}/{role}"
        manifest["sface"][role].update(url=url, size=len(data), sha256=hashlib.sha256(data).hexdigest())
    (tmp_path / "packs.json").write_text(json.dumps(manifest))
    monkeypatch.setattr(packs, "bundled", lambda _: tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    yield server
    server.shutdown()
    server.server_close()
    thread.join()


def test_first_use_downloads_with_progress_and_later_use_does_nothing(hub):
    assert not packs.status(None).ready
    steps = []
    folder = packs.install(None, lambda *step: steps.append(step))
    assert packs.status(None).ready
    assert steps[-1][1] == steps[-1][2] == sum(file.stat().st_size for file in folder.iterdir())
    assert packs.install(None, lambda *step: pytest.fail(str(step))) == folder


@pytest.mark.parametrize(("spoil", "cause"), [(lambda data: data[::-1], "SHA-256"), (lambda data: data[:99], "short")])
def test_a_wrong_download_is_not_kept(hub, tmp_path, spoil, cause):
    (tmp_path / "detector").write_bytes(spoil((tmp_path / "detector").read_bytes()))
    with pytest.raises(FaceorgError, match=cause):
        packs.install(None, silent)
    assert not list(packs.status(None).folder.iterdir())


def test_a_cancelled_download_leaves_nothing(hub):
    def cancel(stage, done, total):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        packs.install(None, cancel)
    assert not list(packs.status(None).folder.iterdir())


def test_without_a_network_the_message_says_what_to_fetch(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(FaceorgError) as raised:
        packs.install(None, silent)
    status = packs.status(None)
    assert all(text in str(raised.value) for text in (str(status.folder), *(file.url for file in status.files)))


def test_a_chosen_folder_is_checked_and_never_written(hub, tmp_path, monkeypatch):
    chosen = tmp_path / "chosen"
    monkeypatch.setenv("FACEORG_MODELS", str(chosen))
    with pytest.raises(InputError, match="does not exist"):
        packs.install(None, silent)
    chosen.mkdir()
    (chosen / packs.status(None).files[0].name).write_bytes(b"something else")
    with pytest.raises(InputError, match="SHA-256"):
        packs.install(None, silent)
