"""Which file holds which photo. Write inside a transaction."""

from collections.abc import Iterable

from faceorg.library.store.database import AMONG, Catalogue, listed
from faceorg.library.store.forgotten_boxes import nameless_in
from faceorg.library.store.paths import path_range
from faceorg.photos.walk import PhotoFile


class FileIndex:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._left: set[int] = set()  # photos that have lost a file

    def paths(self, photo: int) -> list[bytes]:
        return self._catalogue.column("SELECT path FROM files WHERE photo = ?", photo)

    def any_in(self, folder: bytes) -> bool:
        first, last = path_range(folder)
        return bool(self._catalogue.value("SELECT 1 FROM files WHERE path > ? AND path < ? LIMIT 1", first, last))

    def missing(self) -> int:
        """How many photos have lost their last file through this object."""
        held = self._catalogue.column(f"SELECT photo FROM files WHERE photo {AMONG}", listed(self._left))
        return len(self._left.difference(held))

    def record(self, file: PhotoFile, photo: int, orientation: int, xmp: bytes | None) -> None:
        before = self._remove(file.path)
        if xmp and nameless_in(self._catalogue, photo):
            xmp = None  # it may name someone who was forgotten
        sql = """INSERT INTO files (path, size, modified, sidecars, photo, orientation, xmp, unread)
                 VALUES (?, ?, ?, ?, ?, ?, ?, 1)"""
        self._catalogue.run(sql, *file, photo, orientation, xmp)
        self._mark_absent([photo, *before])

    def record_problem(self, file: PhotoFile, problem: str) -> None:
        self.forget([file.path])
        sql = "INSERT INTO files (path, size, modified, sidecars, problem) VALUES (?, ?, ?, ?, ?)"
        self._catalogue.run(sql, *file, problem)

    def note_sidecars(self, files: Iterable[PhotoFile]) -> None:
        sql = "UPDATE files SET sidecars = ?, unread = 1 WHERE path = ?"
        self._catalogue.run_many(sql, ((file.sidecars, file.path) for file in files))

    def forget(self, paths: Iterable[bytes]) -> None:
        if photos := {photo for path in paths for photo in self._remove(path)}:
            self._mark_absent(photos)

    def _remove(self, path: bytes) -> list[int]:
        """Drop a file's row, and give the photo that it held, if any."""
        photos = self._catalogue.column("SELECT photo FROM files WHERE path = ? AND photo IS NOT NULL", path)
        self._catalogue.run("DELETE FROM files WHERE path = ?", path)
        self._left.update(photos)
        return photos

    def _mark_absent(self, photos: Iterable[int]) -> None:
        absent = "(NOT EXISTS (SELECT 1 FROM files WHERE files.photo = faces.photo))"
        sql = f"UPDATE faces SET absent = {absent} WHERE photo {AMONG} AND absent != {absent}"
        self._catalogue.run(sql, listed(photos))
