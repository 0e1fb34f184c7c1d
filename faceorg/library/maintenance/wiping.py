"""Removing the traces of deleted rows from a library's folder: thumbnails, policies, copies, logs and free pages.

What is to be wiped is noted in the transaction that deletes the rows, so a wipe that is stopped can be finished.
"""

import shutil
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from faceorg.errors import FaceorgError
from faceorg.library.store import backups
from faceorg.library.store.check import PATIENCE
from faceorg.library.store.database import AMONG, Catalogue, listed
from faceorg.library.store.thumbnails import FILE_NAME, Thumbnails

_DUE = "to wipe"


def note(catalogue: Catalogue, faces: Iterable[int], photos: Iterable[int]) -> None:
    due = catalogue.setting(_DUE, {"faces": [], "photos": []})
    catalogue.set_setting(_DUE, {"faces": [*due["faces"], *faces], "photos": [*due["photos"], *photos]})


def finish(catalogue: Catalogue, thumbnails: Thumbnails) -> None:
    """Does nothing unless a wipe is due."""
    if (due := catalogue.setting(_DUE)) is None:
        return
    try:
        _wipe_thumbnails(catalogue.folder / FILE_NAME, thumbnails, due)
        _delete_policies(catalogue)
        _rewrite(catalogue.file)
        _delete_copies(catalogue.folder)
    except (sqlite3.DatabaseError, OSError) as error:
        cause = getattr(error, "strerror", None) or error
        message = f"Traces of what was forgotten remain in {catalogue.folder}: {cause}. The next scan removes them."
        raise FaceorgError(message) from error
    with catalogue.transaction():
        if catalogue.setting(_DUE) == due:
            catalogue.run("DELETE FROM settings WHERE key = ?", _DUE)
    backups.make(catalogue.file)


def _wipe_thumbnails(file: Path, thumbnails: Thumbnails, due: dict[str, list[int]]) -> None:
    thumbnails.discard_damaged()
    if file.exists():
        with closing(sqlite3.connect(file, timeout=PATIENCE)) as db, db:
            for table in ("faces", "photos"):
                db.execute(f"DELETE FROM {table} WHERE id {AMONG}", [listed(due[table])])
        _rewrite(file)


def _delete_policies(catalogue: Catalogue) -> None:
    with catalogue.transaction():  # so that none is being written
        learned_since = {f"{number}.npz" for number in catalogue.column("SELECT id FROM learnings")}
        for file in catalogue.folder.glob("policies/*"):
            if file.name not in learned_since:
                file.unlink()


def _rewrite(file: Path) -> None:
    """Deleted rows linger in free pages and in the write-ahead log."""
    with closing(sqlite3.connect(file, timeout=PATIENCE, isolation_level=None)) as db:
        db.execute("VACUUM")
        if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise sqlite3.OperationalError(f"another program is reading {file.name}")


def _delete_copies(folder: Path) -> None:
    """Unfinished copies go first, so that none becomes a backup afterwards."""
    for pattern in (".copy-*", "backups/.copy-*", "backups/*.db*", "errors.log"):
        for file in folder.glob(pattern):
            file.unlink(missing_ok=True)
    if (folder / "set-aside").exists():
        shutil.rmtree(folder / "set-aside")
