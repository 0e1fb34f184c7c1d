"""The dates of photos, and what the library has stored to work them out from."""

from collections.abc import Iterable
from typing import NamedTuple

from faceorg.library.records import PhotoId
from faceorg.library.store.connection import AMONG, listed
from faceorg.library.store.database import Table


class DatingRow(NamedTuple):
    photo: PhotoId
    path: bytes
    modified: int
    """Nanoseconds since 1970."""
    sidecars: str | None
    tagged_dates: str | None
    """None until the file has been read, in a library that was upgraded."""
    catalogue_taken: float | None


class Dates(Table):
    name = "photos"

    def photos_needing_dating(self) -> list[PhotoId]:
        """Return the photos whose files have changed since they were dated, in the order of their paths."""
        sql = """SELECT photo FROM files INDEXED BY files_needing_dating WHERE needs_dating AND photo NOT NULL
                 GROUP BY photo ORDER BY min(path)"""
        return self._db.column(sql)

    def files_of(self, photos: Iterable[int]) -> list[DatingRow]:
        sql = f"""SELECT photo, path, modified, sidecars, tagged_dates, catalogue_taken
                  FROM files JOIN photos ON id = photo WHERE photo {AMONG} ORDER BY path"""
        return list(map(DatingRow._make, self._db.rows(sql, listed(photos))))

    def tags_of(self, path: bytes, photo: int) -> str | None:
        """Return a file's stored date tags, if it holds this photo."""
        tags: str | None = self._db.value("SELECT tagged_dates FROM files WHERE path = ? AND photo = ?", path, photo)
        return tags

    def put(self, photo: int, taken: float, source: str, precision: str) -> bool:
        """Store the date that a photo's files give. If the user has set one, it waits. Return whether it is new."""
        sql = """UPDATE photos SET (file_taken, file_date_source, file_date_precision) = (?, ?, ?)
                 WHERE id = ? AND user_date NOT NULL"""
        self._db.run(sql, taken, source, precision, photo)
        sql = """UPDATE photos SET (taken, date_source, date_precision) = (?, ?, ?) WHERE id = ?
                 AND date_source IS NOT 'user' AND (taken, date_source, date_precision) IS NOT (?, ?, ?)"""
        self._db.run(sql, taken, source, precision, photo, taken, source, precision)
        return bool(self._db.value("SELECT changes()"))

    def mark_dated(self, photos: Iterable[int]) -> None:
        self._db.run(f"UPDATE files SET needs_dating = 0 WHERE photo {AMONG} AND needs_dating", listed(photos))
