from PySide6.QtWidgets import QApplication, QFileDialog

from tests.made_catalogues import ANN, DigiKam


def test_the_welcome_imports_a_catalogue_whose_photos_have_moved(user, photos, models, tmp_path, monkeypatch):
    digikam = DigiKam(tmp_path / "digikam")
    digikam.face(digikam.photo(photos / "photo-0.jpg"), 0, ANN)
    (digikam.folder / "photo-0.jpg").unlink()
    (moved := tmp_path / "moved").mkdir()
    (photos / "photo-0.jpg").rename(moved / "photo-0.jpg")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(digikam.file), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(moved))
    window = user.open(models)
    window.welcome.import_catalogue.trigger()
    user.settle()
    user.press("Return")
    dialog = QApplication.activeModalWidget()
    assert "none of its photos" in dialog.summary.text()
    assert not dialog.start.isEnabled()
    dialog.locate.trigger()
    user.settle()
    assert "1 photo and 1 named person" in dialog.summary.text()
    user.press("Return")
    assert "1 named face" in QApplication.activeModalWidget().summary.text()
    user.press("Return")
    assert [person.name for person in window.backend.people.values()] == ["Ann"]
    assert user.screen is not window.welcome
