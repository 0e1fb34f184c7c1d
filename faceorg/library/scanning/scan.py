"""Bring the catalogue up to date with the folders on disk.

- A file is read only if its size or time changed, and searched for faces only if its content is new.
- A scan that is stopped keeps its work, and other writers get their turn during it.
- No face is ever deleted. It is `absent` exactly while no file holds its photo.
- A folder that is empty or cannot be listed says nothing about the files in it.
"""

import os
import stat
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from faceorg.errors import InputError
from faceorg.library.scanning import repair_thumbnails as mending
from faceorg.library.scanning.disk_changes import is_gone, survey
from faceorg.library.scanning.file_index import FileIndex
from faceorg.library.store.database import Catalogue
from faceorg.library.store.paths import stored_path
from faceorg.library.store.thumbnails import Thumbnails
from faceorg.photos.walk import Unreachable
from faceorg.progress import Progress
from faceorg.vision.packs import packs

_EMPTY = "the folder is empty, as if its drive were unplugged, so its photos are kept. To drop them, remove the folder"
_EMPTY_ROOT = "the folder is empty, as if its drive were unplugged, so its photos are kept"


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
    videos: int = 0  # never opened
    placeholders: int = 0  # photos that are held only in the cloud; never opened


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
    catalogue: Catalogue,
    thumbnails: Thumbnails,
    folders: Sequence[Path],
    models: Path | None,
    progress: Progress,
    *,
    full: bool = False,
) -> ScanReport:
    """Add the folders or, given none, refresh the known ones. New faces are left `fresh`, for grouping."""
    added = checked_folders(folders)
    catalogue.require_writable()
    holdings, known = FileIndex(catalogue), catalogue.column("SELECT path FROM folders")
    filled = [folder for folder in known if holdings.any_in(folder)]
    found = survey(catalogue, added or [stored_path(path) for path in known], progress, full=full)
    networks = packs.networks(models, progress, catalogue.setting("model")) if found.changed else None
    mending.discard_damaged(catalogue, thumbnails)
    with catalogue.transaction():
        catalogue.run_many("INSERT OR IGNORE INTO folders VALUES (?)", [(os.fsencode(root),) for root in added])
        holdings.note_sidecars(found.retagged)
    photos = faces = 0
    if networks:
        from faceorg.library.scanning.ingest import Ingest  # brings in onnxruntime and Pillow

        photos, faces = Ingest(catalogue, thumbnails, holdings, found, networks, full=full).run(progress)
    with catalogue.transaction():
        holdings.forget(found.gone)  # last, so that a photo that has moved is never absent
        moved = [folder for folder in filled if not holdings.any_in(folder) and is_gone(folder)]
        catalogue.run_many("DELETE FROM folders WHERE path = ?", [(folder,) for folder in moved])
    mending.remake(catalogue, thumbnails, progress)
    problems = [problem for problem in found.problems if problem.path not in moved]
    problems += [
        Unreachable(one, _EMPTY_ROOT if one in known else _EMPTY) for one in found.empty if holdings.any_in(one)
    ]
    skipped = tuple(Skipped(stored_path(path), reason) for path, reason in sorted(problems))
    videos, placeholders = len(found.passed["video"]), len(found.passed["placeholder"])
    return ScanReport(photos, faces, found.unchanged, holdings.missing(), skipped, videos, placeholders)
