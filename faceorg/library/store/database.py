"""The SQLite file of a library: opening, migrating and transactions.

A `Catalogue` is one connection, for one thread at a time. Other threads and processes open their own.
"""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from faceorg.errors import FaceorgError
from faceorg.library.store import backups, schema
from faceorg.library.store.check import APPLICATION_ID, PATIENCE, refuse_newer
from faceorg.library.store.lock import LibraryLock
from faceorg.library.store.paths import writable

FILE_NAME = "library.db"
_RESTORE = "`faceorg check` looks for damage, and `faceorg check --restore` goes back to a backup."

AMONG = "IN (SELECT value FROM json_each(?))"
"""SQL that tests against the list of ids made by `listed`, however long it is."""

HAS_FACES = "EXISTS (SELECT 1 FROM faces WHERE person = people.id)"
"""SQL that tests whether a row of `people` exists as a person."""


def listed(ids: Iterable[int]) -> str:
    return json.dumps([int(one) for one in ids])


class Catalogue:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.file = folder / FILE_NAME
        with self.explained():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._presence = LibraryLock(folder)
            try:
                self._db = self._connect()
            except BaseException:
                self._presence.close()
                raise
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()
        self._presence.close()

    @property
    def writable(self) -> bool:
        return writable(*filter(Path.exists, (self.folder, self.file)))

    @property
    def in_transaction(self) -> bool:
        return self._db.in_transaction

    def require_writable(self) -> None:
        if not self.writable:
            raise FaceorgError(f"The library {self.folder} is read-only. Make it writable, or choose another.")

    def rows(self, sql: str, *values: object) -> list[Any]:
        with self.explained():
            return self._db.execute(sql, values).fetchall()

    def column(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, *values)), None)

    def run(self, sql: str, *values: object) -> int:
        """Write, inside `transaction`. Gives the id of the row inserted, if any."""
        return self._db.execute(sql, values).lastrowid or 0

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._db.executemany(sql, rows)

    def setting(self, key: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM settings WHERE key = ?", key)
        return default if stored is None else json.loads(stored)

    def set_setting(self, key: str, value: object) -> None:
        with self.transaction():
            self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing; with `write=False`, one consistent view. An inner transaction joins the outer."""
        if self._db.in_transaction:
            yield
            return
        if write:
            self.require_writable()
        with self.explained():
            self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield
                self._db.commit()
            except BaseException:
                self._db.rollback()
                raise

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn the failures of the disk and of SQLite into a message that names the library."""
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # our own mistakes, not the user's
        except sqlite3.DatabaseError as error:
            raise FaceorgError(f"Cannot use the library {self.folder}: {error}. {_advice(error)}".strip()) from error
        except FileExistsError as error:
            raise FaceorgError(f"Cannot use the library {self.folder}: it is a file, not a folder.") from error
        except OSError as error:
            raise FaceorgError(f"Cannot use the library {self.folder}: {error.strerror or error}.") from error

    def _connect(self) -> sqlite3.Connection:
        # Starting afresh here would hide the loss, and in time rotate out every backup of the old catalogue.
        if not (self.file.exists() and self.file.stat().st_size) and backups.listing(self.folder):
            raise FaceorgError(f"The catalogue {self.file} is missing or empty. {_RESTORE}")
        if not self.file.exists():
            self.require_writable()
            self.file.touch(mode=0o600)
        # With no write-ahead log to read, a reader need not create files beside the catalogue.
        reading = "mode=ro" if Path(f"{self.file}-wal").exists() else "immutable=1"
        mode = "mode=rw" if self.writable else reading
        address = f"{self.file.absolute().as_uri()}?{mode}"
        return sqlite3.connect(address, timeout=PATIENCE, uri=True, isolation_level=None, check_same_thread=False)

    def _format(self) -> int:
        with self.transaction(write=False):
            found: int = self.value("PRAGMA user_version")
            if self.value("PRAGMA application_id") != APPLICATION_ID and self.value("SELECT 1 FROM sqlite_master"):
                raise FaceorgError(f"{self.file} is another program's database, not a faceorg library.")
        refuse_newer(self.folder, found)
        return found

    def _migrate(self) -> None:
        found = self._format()
        self.rows("PRAGMA foreign_keys = ON")
        if found == len(schema.MIGRATIONS):
            return
        self.require_writable()
        self._use_log()
        if found:
            backups.make(self.file, format_left=found)
        with self.transaction():
            for script in schema.MIGRATIONS[self._format() :]:  # another process may have got here first
                for statement in script.split(";\n"):
                    self.run(statement)
            self.run(f"PRAGMA application_id = {APPLICATION_ID}")
            self.run(f"PRAGMA user_version = {len(schema.MIGRATIONS)}")

    def _use_log(self) -> None:
        """SQLite does not wait for this lock, and two processes may be creating the library at once."""
        deadline = time.monotonic() + PATIENCE
        with self.explained():
            while True:
                try:
                    self._db.execute("PRAGMA journal_mode = WAL").fetchall()
                    return
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                        raise
                time.sleep(0.01)


def _code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _advice(error: sqlite3.Error) -> str:
    return {
        sqlite3.SQLITE_CORRUPT: _RESTORE,
        sqlite3.SQLITE_NOTADB: _RESTORE,
        sqlite3.SQLITE_FULL: "Finished work is kept. Free some space, and try again.",
        sqlite3.SQLITE_IOERR: "Finished work is kept. Is the disk full, or unplugged?",
        sqlite3.SQLITE_BUSY: "Another program is writing to it. Try again when that has finished.",
    }.get(_code(error), "")
