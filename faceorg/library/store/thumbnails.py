"""Small JPEGs of faces and photos, in a file of their own so that the catalogue stays small."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from faceorg.errors import FaceorgError
from faceorg.library.store.paths import writable

FILE_NAME = "thumbnails.db"
_PATIENCE = 60.0  # seconds to wait for another writer
_TABLES = """
PRAGMA page_size = 8192;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS faces (id INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS photos (id INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
-- So that listing the ids does not read the pictures.
CREATE INDEX IF NOT EXISTS face_ids ON faces (id);
CREATE INDEX IF NOT EXISTS photo_ids ON photos (id);
"""
_WHOLE = "substr(jpeg, 1, 2) IS x'FFD8' AND substr(jpeg, -2) IS x'FFD9'"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Thumbnails:
    """Safe to call from any thread. Reading creates nothing, and gives None for whatever cannot be read."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / FILE_NAME
        # Two connections, so that showing a thumbnail never waits for a scan's write.
        self._reader: sqlite3.Connection | None = None
        self._writer: sqlite3.Connection | None = None
        self._reading, self._writing = threading.Lock(), threading.Lock()

    def face(self, face_id: int) -> bytes | None:
        """A square of 160 pixels, with a margin round the face."""
        return self._read("faces", face_id)

    def photo(self, photo_id: int) -> bytes | None:
        """The upright photo, at most 320 pixels on its long side."""
        return self._read("photos", photo_id)

    def store(self, photo_id: int, jpeg: bytes, faces: Iterable[tuple[int, bytes]]) -> None:
        with self._written() as writer:
            writer.execute("INSERT OR REPLACE INTO photos VALUES (?, ?)", (photo_id, jpeg))
            writer.executemany("INSERT OR REPLACE INTO faces VALUES (?, ?)", faces)

    def store_faces(self, faces: Iterable[tuple[int, bytes]]) -> None:
        with self._written() as writer:
            writer.executemany("INSERT OR REPLACE INTO faces VALUES (?, ?)", faces)

    def discard_faces(self, faces: Iterable[int]) -> None:
        with self._written() as writer:
            writer.executemany("DELETE FROM faces WHERE id = ?", ((face,) for face in faces))

    def discard_damaged(self) -> None:
        """Those that are no whole JPEG; or all, if their file is damaged."""
        if not self._file.exists():
            self.close()
            return
        try:
            with self._written() as writer:
                for table in ("faces", "photos"):
                    writer.execute(f"DELETE FROM {table} WHERE NOT ({_WHOLE})")
                if writer.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]:
                    return
        except FaceorgError as error:
            if getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF not in _DAMAGE:
                raise
        self.close()
        for ending in ("-wal", "-shm", ""):
            Path(f"{self._file}{ending}").unlink(missing_ok=True)

    def ids(self, table: str) -> set[int]:
        """Of the "faces" or "photos" that have a thumbnail."""
        return {row[0] for row in self._rows(f"SELECT id FROM {table}")}

    def tally(self, table: str) -> tuple[int, float]:
        """The number and the sum of those ids."""
        return next(iter(self._rows(f"SELECT count(*), total(id) FROM {table}")), (0, 0.0))

    def stamp(self) -> list[int] | None:
        """It changes whenever the file does. This is for writers: it folds the write-ahead log into the file."""
        self.close()  # the file may have been replaced
        try:
            with closing(self._connect("mode=rw")) as connection:
                connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
            found = self._file.stat()
        except (sqlite3.DatabaseError, OSError):
            return [] if self._file.exists() else None
        return [found.st_size, found.st_mtime_ns]

    def close(self) -> None:
        with self._reading, self._writing:
            for connection in (self._reader, self._writer):
                if connection is not None:
                    connection.close()
            self._reader = self._writer = None

    @contextmanager
    def _written(self) -> Iterator[sqlite3.Connection]:
        with self._writing:
            try:
                if self._writer is None:
                    if not self._file.exists():
                        self._file.touch(mode=0o600)
                    self._writer = self._connect("mode=rw")
                    self._writer.executescript(_TABLES)
                with self._writer:
                    yield self._writer
            except (sqlite3.DatabaseError, OSError) as error:
                if self._writer is not None:
                    self._writer.close()
                self._writer = None
                raise FaceorgError(f"Cannot write thumbnails to {self._file}: {error}.") from error

    def _read(self, table: str, key: int) -> bytes | None:
        rows = self._rows(f"SELECT CAST(jpeg AS BLOB) FROM {table} WHERE id = ?", int(key))
        return rows[0][0] if rows else None

    def _rows(self, sql: str, *values: int) -> list[Any]:
        with self._reading:
            with suppress(sqlite3.DatabaseError, OSError):
                self._reader = self._reader or self._connect(self._reading_mode())
                if rows := self._reader.execute(sql, values).fetchall():
                    return rows
            if self._reader is not None:  # a scan may replace the file, so open it afresh next time
                self._reader.close()
            self._reader = None
            return []

    def _reading_mode(self) -> str:
        if writable(self._file, self._file.parent):
            return "mode=rw"  # so that the last connection to close can remove the write-ahead log
        if self._file.exists() and not Path(f"{self._file}-wal").exists():
            return "immutable=1"  # any other mode would create files beside it
        return "mode=ro"

    def _connect(self, mode: str) -> sqlite3.Connection:
        address = f"{self._file.absolute().as_uri()}?{mode}"
        return sqlite3.connect(address, timeout=_PATIENCE, uri=True, check_same_thread=False)
