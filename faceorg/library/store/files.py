"""The folders that a library scans, and the files that it has seen in them. Paths are the file system's bytes."""

from collections.abc import Iterable
from typing import NamedTuple

from faceorg.library.records import Certainty, PhotoId
from faceorg.library.store.connection import AMONG, listed
from faceorg.library.store.database import Table
from faceorg.library.store.paths import path_range
from faceorg.photos.walk import PhotoFile

_ROW = "SELECT path, size, modified, sidecars, photo, problem, orientation, companion, outdated FROM files"


class FileRow(NamedTuple):
    path: bytes
    size: int
    modified: int
    """Nanoseconds since 1970, as `walk.file_time` gives them."""
    sidecars: str | None
    """This changes whenever a file beside it that may hold names does."""
    photo: PhotoId | None
    problem: str | None
    """Why the file holds no photo."""
    orientation: int
    """EXIF's, from the stored image to the upright one."""
    companion: bool
    """It is the RAW half of a pair, which gives its photo names and dates, but no pixels."""
    outdated: bool
    """The next scan reads its tags again, although it has not changed."""

    @property
    def file(self) -> PhotoFile:
        return PhotoFile(self.path, self.size, self.modified, self.sidecars)


class Folders(Table):
    name = "folders"

    def all(self) -> list[bytes]:
        return self._db.column("SELECT path FROM folders ORDER BY path")

    def add(self, folders: Iterable[bytes]) -> None:
        self._db.run_many("INSERT OR IGNORE INTO folders VALUES (?)", ((folder,) for folder in folders))

    def delete(self, folders: Iterable[bytes]) -> None:
        self._db.run_many("DELETE FROM folders WHERE path = ?", ((folder,) for folder in folders))


class Files(Table):
    name = "files"

    def get(self, path: bytes) -> FileRow | None:
        return next(iter(self._rows("path = ?", path)), None)

    def in_folder(self, folder: bytes) -> list[FileRow]:
        """Return the files in a folder and in the folders inside it."""
        return self._rows("path >= ? AND path < ?", *path_range(folder))

    def any_in(self, folder: str | bytes) -> bool:
        return bool(self._db.value("SELECT 1 FROM files WHERE path >= ? AND path < ? LIMIT 1", *path_range(folder)))

    def of_photos(self, photos: Iterable[int], *, companions: bool = False) -> list[FileRow]:
        """Return the files that hold these photos' pixels, and the RAW halves of pairs too if asked."""
        return self._rows(f"photo {AMONG} AND companion <= ? ORDER BY path", listed(photos), companions)

    def with_stem(self, stem: bytes) -> list[FileRow]:
        """Return the files whose path is `stem` and one suffix."""
        near = self._rows("path > ? AND path < ?", stem + b".", stem + b"/")
        return [file for file in near if file.path.rpartition(b".")[0] == stem]

    def with_shot_name(self, name: bytes) -> list[FileRow]:
        return self._rows("shot_name = ?", name)

    def lone_companions(self) -> list[FileRow]:
        """Return the RAW halves of pairs whose photo has no other kind of file."""
        sql = """path IN (SELECT path FROM files AS raw INDEXED BY companion_files WHERE companion
                          AND NOT EXISTS (SELECT 1 FROM files WHERE photo = raw.photo AND NOT companion))"""
        return self._rows(sql)

    def to_export(self, least: Certainty) -> list[FileRow]:
        """Return the files that may have something to write to a sidecar, or to take out of one.

        They have a named face of this certainty, a face that a file has named, or a value that the user set.
        """
        sql = """photo IN (SELECT photo FROM counted_faces JOIN people ON people.id = person
                           WHERE name NOT NULL AND x NOT NULL AND certainty >= ?
                           UNION SELECT photo FROM faces JOIN file_names ON face = id
                           UNION SELECT id FROM photos WHERE coalesce(
                               user_rating, user_caption, user_favourite, user_date, user_turn, exported) NOT NULL)
                 ORDER BY path"""
        return self._rows(sql, least)

    def delete(self, paths: Iterable[bytes]) -> None:
        self._db.run_many("DELETE FROM files WHERE path = ?", ((path,) for path in paths))

    def mark_outdated(self, paths: Iterable[bytes]) -> None:
        self._db.run_many("UPDATE files SET outdated = 1 WHERE path = ?", ((path,) for path in paths))

    # Names in files. A file is "unread" until the names in it and in its sidecars have been imported.

    def xmp(self, path: bytes) -> bytes | None:
        """Return the file's embedded XMP packets, joined by a zero byte, if they may hold names."""
        packets: bytes | None = self._db.value("SELECT xmp FROM files WHERE path = ?", path)
        return packets

    def any_unread(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM files WHERE unread LIMIT 1"))

    def unread(self) -> list[bytes]:
        return self._db.column("SELECT path FROM files WHERE unread ORDER BY path")

    def note_sidecars(self, path: bytes, sidecars: str | None) -> None:
        self._db.run("UPDATE files SET sidecars = ?, unread = 1, needs_dating = 1 WHERE path = ?", sidecars, path)

    def mark_read(self, file: FileRow) -> None:
        """Mark a file as read, unless another scan has found it changed since this row was fetched."""
        sql = "UPDATE files SET unread = 0 WHERE path = ? AND photo = ? AND sidecars IS ?"
        self._db.run(sql, file.path, file.photo, file.sidecars)

    def mark_read_if_nameless(self) -> None:
        """Mark as read the files that have nowhere to hold a name."""
        sql = "UPDATE files SET unread = 0 WHERE unread AND (photo IS NULL OR (xmp IS NULL AND sidecars IS NULL))"
        self._db.run(sql)

    def _rows(self, where: str, *values: object) -> list[FileRow]:
        return list(map(FileRow._make, self._db.rows(f"{_ROW} WHERE {where}", *values)))
