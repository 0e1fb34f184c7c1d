import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from faceorg import Library
from faceorg.gui import window
from tests import synthetic


@pytest.fixture
def watch(user, tmp_path, monkeypatch):
    """Opens the screen on a grouped library of this face set."""
    monkeypatch.setattr(window, "SCREENS", [entry for entry in window.SCREENS if entry.key == "steps"])

    def watch(columns):
        with Library(user.path) as library:
            library.import_album(synthetic.save(tmp_path / "faces.npz", columns))
            library.group()
        user.open()
        return user.screen

    return watch


@pytest.fixture
def screen(watch):
    return watch(synthetic.arrays([8, 6, 4], 3))


def test_stepping_by_keyboard(user, screen):
    first = [grid.ids for grid in screen.pair.grids]
    assert screen.pair.verdict.text() == "Merge" and "alike" in screen.evidence.reasons[0].text()
    assert screen.evidence.table.topLevelItem(0).text(0) == "similarity"
    user.press("Right", "Right")
    assert screen.plot.counts.tolist() == [21, 20, 19]
    user.press("Left", "Left")
    assert [grid.ids for grid in screen.pair.grids] == first
    user.press("R", "End")
    assert screen.driver.scene.recommender == screen.recommender.currentText() == "gdl"
    assert screen.pair.verdict.text() == "Finished" and screen.plot.counts[-1] == 6
    user.press("Left", "U")
    assert screen.pair.verdict.text() == "Finished"


def test_play_and_pause(user, screen, qtbot):
    user.press("+", "+", "+", "Space")
    assert screen.speed.currentText() == "20 a second"
    qtbot.waitUntil(lambda: screen.driver.scene.steps >= 2)
    user.press("Space")
    steps = screen.driver.scene.steps
    assert not any(timer.isActive() for timer in screen.findChildren(QTimer)) and not screen.driver.busy
    assert screen.driver.scene.steps == steps and screen.play.text() == "Play"


def test_discarding_leaves_the_library_alone_and_applying_is_one_undo_step(user, screen):
    before = user.people()
    user.press("O", "End", "Ctrl+Backspace")
    assert user.people() == before and screen.driver.scene.steps == 0
    user.press("O", "Ctrl+Return")
    assert user.people() != before
    assert {id: person.count for id, person in screen.backend.people.items()} == {
        id: len(faces) for id, (_, faces) in user.people().items()
    }
    user.press("Ctrl+Z")
    assert user.people() == before


def test_deciding_every_step_leaves_no_step_to_the_agent(user, screen):
    user.press("Y", "D", "Right", "End", "Space", "Y", "N", "Y", "Left")
    scene = screen.driver.scene
    assert (scene.steps, scene.decisions, scene.overruled) == (2, 2, 1)


def test_a_folder_without_faces_is_named_and_the_copy_stays(user, screen, tmp_path, monkeypatch, qtbot):
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "elsewhere"))
    user.press("Right")
    with qtbot.waitSignal(screen.backend.failed) as failure:
        user.press("F")
    assert "elsewhere" in failure.args[0] and screen.driver.scene.steps == 1


def test_overruled_steps_become_examples_that_change_the_next_decision(user, watch, tmp_path):
    watch(synthetic.arrays([2] * 16, noise=0.85))  # twins, whom the shipped policy takes for one person
    for _ in range(4):  # learning holds out whole corrections, so it needs several
        user.press("O", "O", "O", "Ctrl+Return")

    def verdicts():
        user.open()
        seen = []
        for _ in range(16):
            seen.append(user.screen.pair.verdict.text())
            user.press("Right")
        return seen.count("Merge")

    user.close()
    with Library(user.path) as library:
        library.import_album(synthetic.save(tmp_path / "others.npz", synthetic.arrays([2] * 16, noise=0.85, seed=1)))
    before = verdicts()
    with Library(user.path) as library:
        learning = library.learn()
    assert learning.kept and learning.examples == 12
    assert verdicts() < before / 2


@pytest.mark.parametrize("by_key", [True, False])
def test_quitting_asks_before_it_drops_decisions(user, screen, by_key):
    leave = (lambda: user.press("Ctrl+Q")) if by_key else user.window.windowHandle().close
    user.press("O")
    leave()
    user.settle()
    assert "1 decision " in QApplication.activeModalWidget().text.text()
    user.press("Return")
    assert user.window.isVisible() and screen.driver.scene.decisions == 1
    leave()
    QApplication.activeModalWidget().accept()
    assert not user.window.isVisible()
