import io
import threading

import pytest
from PIL import Image

from faceorg.gui.backend.pictures import Pictures


def test_a_newer_job_outdates_the_older(family):
    backend, results, release = family.window.backend, [], threading.Event()
    backend.start_task("key", lambda *_: release.wait(30) and "old", results.append)
    backend.start_task("key", lambda *_: "new", lambda result: (results.append(result), release.set()))
    family.settle()
    assert results == ["new"]


def test_a_read_that_a_correction_overtakes_runs_again(family):
    backend, results, has_read = family.window.backend, [], threading.Event()
    backend.read("key", lambda library: (library.browser.faces_of(1), has_read.set())[0], results.append)
    assert has_read.wait(30)
    backend.correct(lambda library: library.remove([1]))
    family.settle()
    assert results == [[2, 3, 4]]


def test_an_unexpected_error_in_a_job_is_shown_and_raised(family, qtbot):
    with qtbot.captureExceptions() as raised:
        family.window.backend.start_task("key", lambda *_: 1 / 0, pytest.fail)
        family.settle()
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]
    assert "ZeroDivisionError" in family.window.error.text.text()


def test_pictures_load_on_another_thread_into_a_bounded_cache(qtbot):
    Image.new("RGB", (64, 64)).save(file := io.BytesIO(), "JPEG")
    threads = set()

    def fetch(id):
        threads.add(threading.current_thread())
        return file.getvalue() if id else b"damaged"

    pictures = Pictures(fetch, budget=100_000)  # room for two
    try:
        for id in (1, 2, 3, 0):
            qtbot.waitUntil(lambda id=id: pictures.get(id, 100) is not None)
        assert pictures.get(0, 100).isNull()
        assert pictures.get(3, 100).width() == 100
        assert pictures.get(1, 100) is None
        assert threading.main_thread() not in threads
    finally:
        pictures.close()


def test_a_picture_that_changes_while_it_is_decoded_is_read_again(qtbot):
    widths, fetched, dropped = [100, 200], threading.Event(), threading.Event()

    def fetch(_id):
        Image.new("RGB", (widths.pop(0), 100)).save(file := io.BytesIO(), "JPEG")
        fetched.set()
        dropped.wait(30)
        return file.getvalue()

    pictures = Pictures(fetch)
    try:
        pictures.get(1, 100)
        assert fetched.wait(30)
        pictures.drop({1})
        dropped.set()
        qtbot.waitUntil(lambda: pictures.get(1, 100) is not None)
        assert pictures.get(1, 100).width() == 200
    finally:
        pictures.close()
