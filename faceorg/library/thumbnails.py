"""Small JPEGs of faces and photos, in a file of their own so that the catalogue stays small."""

import os
import sqlite3
import threading
from collections.abc import Iterable
from pathlib import Path

from faceorg.errors import FaceorgError

FILE_NAME = "thumbnails.db"
_PATIENCE = 60.0  # seconds to wait for another writer
_TABLES = """
PRAGMA page_size = 8192;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS faces (id INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS photos (id INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
"""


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
        with self._writing:
            try:
                if self._writer is None:
                    self._file.touch(mode=0o600)
                    writer = self._connect("mode=rw")
                    writer.executescript(_TABLES)
                    self._writer = writer
                with self._writer:
                    self._writer.execute("INSERT OR REPLACE INTO photos VALUES (?, ?)", (photo_id, jpeg))
                    self._writer.executemany("INSERT OR REPLACE INTO faces VALUES (?, ?)", faces)
            except (sqlite3.DatabaseError, OSError) as error:
                raise FaceorgError(f"Cannot write thumbnails to {self._file}: {error}.") from error

    def close(self) -> None:
        with self._reading, self._writing:
            for connection in (self._reader, self._writer):
                if connection is not None:
                    connection.close()
            self._reader = self._writer = None

    def _read(self, table: str, key: int) -> bytes | None:
        with self._reading:
            try:
                self._reader = self._reader or self._connect(self._reading_mode())
                rows = self._reader.execute(f"SELECT jpeg FROM {table} WHERE id = ?", (int(key),)).fetchall()
            except (sqlite3.DatabaseError, OSError):
                return None
        return bytes(rows[0][0]) if rows else None

    def _reading_mode(self) -> str:
        paths = (self._file, self._file.parent)
        if all(os.access(path, os.W_OK) and path.stat().st_mode & 0o222 for path in paths):
            return "mode=rw"  # so that the last connection to close can remove the write-ahead log
        if self._file.exists() and not Path(f"{self._file}-wal").exists():
            return "immutable=1"  # any other mode would create files beside it
        return "mode=ro"

    def _connect(self, mode: str) -> sqlite3.Connection:
        address = f"{self._file.absolute().as_uri()}?{mode}"
        return sqlite3.connect(address, _PATIENCE, uri=True, check_same_thread=False)
