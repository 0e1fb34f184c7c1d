"""Windows for tests. Each is closed afterwards, and a thread left running fails the test."""

import sqlite3
import threading
import urllib.request
from contextlib import closing, contextmanager
from urllib.error import URLError
from urllib.parse import urlsplit

import numpy as np
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication

from faceorg import Library
from faceorg.gui.backend.backend import Backend
from faceorg.gui.widgets import theme
from faceorg.gui.window import Window


class User:
    """Sends keys to whatever has the focus, as a keyboard does, and waits for the window after each."""

    def __init__(self, qtbot, path):
        self.qtbot, self.path, self.window = qtbot, path, None

    @property
    def screen(self):
        return self.window.current()

    def open(self, models=None, *, synchronous=True):
        """Start the app, or restart it. Without `synchronous`, writes run on their own thread, as for users."""
        self.close()
        self.window = Window(Backend(self.path, models, synchronous=synchronous))
        self.window.show()
        self.settle()
        return self.window

    def close(self):
        if self.window:
            self.window.close_anyway()
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None

    def settle(self):
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: self.window.backend.idle, timeout=60_000)
        front = QApplication.activeModalWidget() or self.window
        front.activateWindow()  # there is no window manager to do it
        self.qtbot.waitUntil(lambda: QApplication.activeWindow() is front)

    def press(self, *keys):
        for key in keys:
            chord = QKeySequence(key)[0]
            self.qtbot.keyClick(QApplication.focusWidget(), chord.key(), chord.keyboardModifiers())
            self.settle()

    def type(self, text):
        self.qtbot.keyClicks(QApplication.focusWidget(), text)
        self.settle()

    def people(self):
        """Return each person's name and faces, read afresh from the disk."""
        with Library(self.path) as library:
            return {person.id: (person.name, person.faces) for person in library.people()}


@pytest.fixture(scope="session")
def _themed(qapp):
    theme.follow_system(qapp)


@pytest.fixture(autouse=True)
def _no_thread_is_left(_themed):
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before


@pytest.fixture(autouse=True)
def _nothing_is_downloaded(monkeypatch):
    """A first scan without a folder of models would fetch the pack."""
    real, asked = urllib.request.urlopen, []

    def urlopen(request, **options):
        url = getattr(request, "full_url", request)
        if urlsplit(url).hostname in (None, "localhost", "127.0.0.1"):
            return real(request, **options)
        asked.append(url)
        raise URLError("tests stay on this computer")

    monkeypatch.setattr(urllib.request, "urlopen", urlopen)
    yield
    assert asked == []


@pytest.fixture
def user(qtbot, tmp_path):
    user = User(qtbot, tmp_path / "library")
    yield user
    user.close()


@pytest.fixture
def locked(user):
    """Inside `with locked():` another program holds the write lock, so that queued writes wait."""

    @contextmanager
    def lock():
        with closing(sqlite3.connect(user.path / "library.db", isolation_level=None)) as other:
            other.execute("BEGIN IMMEDIATE")
            yield

    return lock


@pytest.fixture
def family(user, tmp_path):
    """A user at a window on faces without pixels: Ann has 1-4, Zoë 5-7, person 3 has 8-9, and 10-12 are alone."""
    np.savez(tmp_path / "album.npz", embedding=np.random.default_rng(0).normal(size=(12, 128)))
    with Library(user.path) as library:
        faces = library.import_album(tmp_path / "album.npz")
        for name, part in (("Ann", faces[:4]), ("Zoë", faces[4:7]), (None, faces[7:9])):
            library.split(part, name)
    user.open()
    return user
