"""The window's thumbnails follow what writers change."""

from PIL import ExifTags, Image, ImageOps


def picture(qtbot, pictures, id):
    qtbot.waitUntil(lambda: pictures.get(id, 100) is not None)
    return pictures.get(id, 100).toImage()


def test_a_rescan_renews_the_thumbnails_of_a_turned_photo(user, astronaut, models, tmp_path, qtbot):
    def save(orientation):
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = orientation
        stored.save(tmp_path / "photos" / "photo.jpg", exif=exif)

    stored = ImageOps.pad(astronaut, (800, 512))
    (tmp_path / "photos").mkdir()
    save(1)
    backend = user.open(models, synchronous=False).backend
    user.window.add_folders([tmp_path / "photos"])
    user.settle()
    photo, face = picture(qtbot, backend.photo_pictures, 1), picture(qtbot, backend.face_pictures, 1)
    assert photo.width() > photo.height() and not face.isNull()
    save(6)
    user.press("F5")
    turned = picture(qtbot, backend.photo_pictures, 1)
    assert turned.width() < turned.height()
    assert picture(qtbot, backend.face_pictures, 1) != face


def test_moving_a_box_renews_the_thumbnail_of_its_face(user, photos, models, qtbot):
    backend = user.open(models, synchronous=False).backend
    user.window.add_folders([photos])
    user.settle()
    before = picture(qtbot, backend.face_pictures, 1)
    backend.correct(lambda library: library.move_box(1, (0, 0, 60, 60)))
    user.settle()
    after = picture(qtbot, backend.face_pictures, 1)
    assert after != before and not after.isNull()
