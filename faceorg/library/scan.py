"""Bring the catalogue up to date with the folders on disk.

- A file is read only if its size or time changed, and searched for faces only if its content is new.
- Each file is one short transaction, so a scan that is stopped keeps its work and other writers get their turn.
- No face is ever deleted. It is `absent` exactly while no file holds its photo.
- A folder that cannot be listed says nothing about the files in it.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from faceorg.errors import FaceorgError, InputError
from faceorg.library.catalogue import AMONG, Catalogue, listed
from faceorg.library.thumbnails import Thumbnails
from faceorg.photos.walk import PhotoFile, Unreachable, walk
from faceorg.progress import Progress
from faceorg.vision import packs

if TYPE_CHECKING:
    from faceorg.library.reading import NewPhoto

_REPORT_EVERY = 500  # files, while walking


@dataclass(frozen=True)
class Skipped:
    path: Path
    reason: str


@dataclass(frozen=True)
class ScanReport:
    photos: int  # newly read
    faces: int  # in those photos
    unchanged: int  # files whose photo was known already, moved and copied ones included
    missing: int  # photos that lost their last file
    skipped: tuple[Skipped, ...]


def checked_folders(folders: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """The folders as absolute paths without links, each once."""
    checked = []
    for folder in folders:
        try:
            if not stat.S_ISDIR(Path(folder).stat().st_mode):
                raise InputError(f"{folder} is a file, not a folder.")
            os.scandir(folder).close()
        except FileNotFoundError as error:
            raise InputError(f"The folder {folder} does not exist.") from error
        except OSError as error:
            raise InputError(f"Cannot read the folder {folder}: {error.strerror}.") from error
        checked.append(Path(folder).resolve())
    return list(dict.fromkeys(checked))


def scan(
    catalogue: Catalogue, thumbnails: Thumbnails, folders: Sequence[Path], models: Path | None, progress: Progress
) -> ScanReport:
    """Add the folders or, given none, refresh the known ones. New faces are left `fresh`, for grouping."""
    added = checked_folders(folders)
    catalogue.require_writable()
    roots = added or [_path(path) for path in catalogue.column("SELECT path FROM folders")]
    work = _Scan(catalogue, thumbnails, progress)
    changed, gone = work.survey(roots)
    networks = None
    if changed:
        _require_same_network(catalogue)
        networks = packs.networks(models, progress)
    with catalogue.transaction():
        catalogue.run_many("INSERT OR IGNORE INTO folders VALUES (?)", [(os.fsencode(root),) for root in added])
    if networks:
        work.read(changed, networks)
    work.forget(gone)  # last, so that a photo that has moved is never absent
    return work.report()


class _Scan:
    def __init__(self, catalogue: Catalogue, thumbnails: Thumbnails, progress: Progress) -> None:
        self._catalogue, self._thumbnails, self._progress = catalogue, thumbnails, progress
        self._photos = self._faces = self._unchanged = 0
        self._skipped: list[Skipped] = []
        self._left: set[int] = set()  # photos that have lost a file

    def survey(self, roots: Sequence[Path]) -> tuple[list[PhotoFile], list[bytes]]:
        """The files to read, and the paths of the known files that are no longer there."""
        unseen = {row[0]: row[1:] for row in self._catalogue.rows("SELECT path, size, modified, problem FROM files")}
        changed, unreachable = [], []
        for count, found in enumerate(walk(roots)):
            if count % _REPORT_EVERY == 0:
                self._progress("Looking for photos", count, 0)
            size, modified, problem = unseen.pop(found.path, (None, None, None))
            if isinstance(found, Unreachable):
                unreachable.append(found.path)
                self._skip(found.path, found.reason)
            elif (size, modified) != (found.size, found.modified):
                changed.append(found)
            elif problem:
                self._skip(found.path, problem)
            else:
                self._unchanged += 1
        # A known folder inside a root, such as an unplugged drive's, is unreachable and not emptied.
        unreachable += [path for path in self._catalogue.column("SELECT path FROM folders") if _is_gone(path)]
        inside, unknown = _prefixes(map(os.fsencode, roots)), _prefixes(unreachable)
        candidates = (path for path in unseen if path.startswith(inside) and not path.startswith(unknown))
        return changed, [path for path in candidates if _is_gone(path)]

    def read(self, files: Sequence[PhotoFile], networks: packs.Networks) -> None:
        from faceorg.library.reading import KnownPhoto, NewPhoto, read_all  # brings in onnxruntime and Pillow

        known = set(self._catalogue.column("SELECT content FROM photos"))
        self._progress("Finding faces", 0, len(files))
        with closing(read_all(files, known, networks)) as readings:
            for done, (file, reading) in enumerate(readings, 1):
                if isinstance(reading, NewPhoto | KnownPhoto):
                    self._keep(file, reading.content, reading if isinstance(reading, NewPhoto) else None)
                    known.add(reading.content)
                else:
                    self._skip(file.path, reading.reason)
                    if reading.lasting:
                        self._record(file, None, reading.reason)
                self._progress("Finding faces", done, len(files))

    def forget(self, paths: Sequence[bytes]) -> None:
        with self._catalogue.transaction():
            photos = {photo for path in paths for photo in self._remove(path)}
            self._mark_absent(photos)

    def report(self) -> ScanReport:
        held = self._catalogue.column(f"SELECT photo FROM files WHERE photo {AMONG}", listed(self._left))
        missing = len(self._left.difference(held))
        skipped = tuple(sorted(self._skipped, key=lambda one: one.path))
        return ScanReport(self._photos, self._faces, self._unchanged, missing, skipped)

    def _skip(self, path: bytes, reason: str) -> None:
        self._skipped.append(Skipped(_path(path), reason))

    def _keep(self, file: PhotoFile, content: str, new: NewPhoto | None) -> None:
        with self._catalogue.transaction():
            # Asked again here, because a copy may have been stored since the file was read.
            photo = self._catalogue.value("SELECT id FROM photos WHERE content = ?", content)
            if photo is None and new:
                photo = self._insert(new)
            else:
                self._unchanged += 1
                # The photo may have moved here from a folder that this scan does not walk.
                for path in filter(_is_gone, self._catalogue.column("SELECT path FROM files WHERE photo = ?", photo)):
                    self._remove(path)
            self._record(file, photo, None)

    def _insert(self, new: NewPhoto) -> int:
        run = self._catalogue.run
        sql = "INSERT INTO photos (content, width, height, taken) VALUES (?, ?, ?, ?)"
        photo = run(sql, new.content, new.width, new.height, new.taken)
        if new.faces and _require_same_network(self._catalogue) is None:
            self._catalogue.set_setting("model", packs.NAME)
        portraits = []
        for found, portrait in new.faces:
            seen = found.detection
            sql = "INSERT INTO faces (photo, x, y, width, height, score) VALUES (?, ?, ?, ?, ?, ?)"
            face = run(sql, photo, seen.x, seen.y, seen.width, seen.height, seen.score)
            vector, landmarks = (array.astype("<f4").tobytes() for array in (found.embedding, seen.landmarks))
            run("INSERT INTO embeddings (face, vector, landmarks) VALUES (?, ?, ?)", face, vector, landmarks)
            portraits.append((face, portrait))
        # Before the catalogue commits, so that a face never shows without its thumbnail.
        self._thumbnails.store(photo, new.thumbnail, portraits)
        self._photos += 1
        self._faces += len(new.faces)
        return photo

    def _record(self, file: PhotoFile, photo: int | None, problem: str | None) -> None:
        with self._catalogue.transaction():
            before = self._remove(file.path)
            sql = "INSERT INTO files (path, size, modified, photo, problem) VALUES (?, ?, ?, ?, ?)"
            self._catalogue.run(sql, file.path, file.size, file.modified, photo, problem)
            self._mark_absent(before if photo is None else [photo, *before])

    def _remove(self, path: bytes) -> list[int]:
        """Drop a file's row, and give the photo that it held, if any."""
        photos = self._catalogue.column("SELECT photo FROM files WHERE path = ? AND photo IS NOT NULL", path)
        self._catalogue.run("DELETE FROM files WHERE path = ?", path)
        self._left.update(photos)
        return photos

    def _mark_absent(self, photos: Iterable[int]) -> None:
        absent = "NOT EXISTS (SELECT 1 FROM files WHERE files.photo = faces.photo)"
        self._catalogue.run(f"UPDATE faces SET absent = {absent} WHERE photo {AMONG}", listed(photos))


def _require_same_network(catalogue: Catalogue) -> str | None:
    """The library's embedding network, if it has one yet."""
    model: str | None = catalogue.setting("model")
    if model not in (None, packs.NAME):
        raise FaceorgError(
            f"The faces in the library {catalogue.folder} were embedded by the network {model!r}, and cannot be "
            f"compared with those of {packs.NAME!r}, which a scan uses. Scan into another library."
        )
    return model


def _is_gone(path: bytes) -> bool:
    """Whether it certainly does not exist. Any other failure to look leaves the question open."""
    try:
        _path(path).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _prefixes(folders: Iterable[bytes]) -> tuple[bytes, ...]:
    separator = os.fsencode(os.sep)
    return tuple(folder.rstrip(separator) + separator for folder in folders)


def _path(path: bytes) -> Path:
    return Path(os.fsdecode(path))
