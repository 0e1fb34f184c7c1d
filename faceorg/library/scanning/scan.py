"""Bring the library up to date with the folders on disk.

- A file is read only if its size or time changed, and searched for faces only if its content is new.
- A scan that is stopped keeps its work, and other writers get their turn during it.
- No face is ever deleted. It is marked `file_missing` for exactly as long as no file holds its photo.
- A folder that is empty or cannot be listed says nothing about the files in it.
"""

import os
import stat
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from faceorg.errors import FaceorgError, InputError, explained
from faceorg.library import thumbnails
from faceorg.library.agent.regroup import regroup
from faceorg.library.browsing import news
from faceorg.library.duplicates.updating import update_duplicates
from faceorg.library.importing import hints
from faceorg.library.importing.dates import update_dates
from faceorg.library.importing.names import import_names
from faceorg.library.maintenance import wiping
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import ScanReport, Skipped
from faceorg.library.scanning.disk_changes import (
    DiskChanges,
    Settled,
    changes_at,
    changes_in,
    changes_to,
    is_gone,
    lone_companions,
)
from faceorg.library.scanning.file_index import FileIndex
from faceorg.library.scanning.turned import search_turned
from faceorg.library.store.paths import stored_path
from faceorg.photos.walk import PhotoFile, Unreachable
from faceorg.progress import Progress
from faceorg.vision.packs import packs
from faceorg.vision.packs.folders import chosen_folder
from faceorg.vision.packs.manifest import DEFAULT

Paths = Iterable[str | os.PathLike[str]]

_EMPTY_ROOT = "the folder is empty, as if its drive were unplugged, so its photos are kept"
_EMPTY = f"{_EMPTY_ROOT}. To drop them, remove the folder"


def checked_folders(folders: Paths) -> list[Path]:
    """Return the folders as absolute paths without links, each once. Refuse any that cannot be listed."""
    checked = []
    for folder in folders:
        with explained(f"Cannot read the folder {folder}", InputError):
            try:
                if not stat.S_ISDIR(Path(folder).stat().st_mode):
                    raise InputError(f"{folder} is a file, not a folder.")
            except FileNotFoundError as error:
                raise InputError(f"The folder {folder} does not exist.") from error
            os.scandir(folder).close()
        checked.append(Path(folder).resolve())
    return list(dict.fromkeys(checked))


def scan(library: OpenLibrary, folders: Paths, progress: Progress, *, full: bool = False) -> ScanReport:
    """Add the folders or, given none, refresh the known ones. Then import names, and group."""
    prepare(library)
    return finish(library, read_folders(library, folders, progress, full=full), progress)


def refresh(library: OpenLibrary, paths: Paths, progress: Progress, settled: Settled | None = None) -> ScanReport:
    """Scan only where these files and folders have come, changed or gone. Paths outside the library are ignored.

    With `settled`, which a watcher gives, other changes are left for later, and no model is downloaded.
    """
    prepare(library)
    found = changes_at(library.store, [Path(path) for path in paths], progress)
    if settled:
        settled.narrow(found)
        if found.changed:
            _require_models(library)
    report = _store_changes(library, found, [], progress, full=False, untried=settled.untried if settled else ())
    return finish(library, report, progress)


def add_folders(library: OpenLibrary, folders: Paths) -> int:
    """Add folders without scanning them, and return how many the library has."""
    with library.store.transaction():
        library.store.folders.add(map(os.fsencode, checked_folders(folders)))
        return len(library.store.folders.all())


def read_folders(library: OpenLibrary, folders: Paths, progress: Progress, *, full: bool = False) -> ScanReport:
    """Do the first part of `scan`: store the photos and their faces, which are left needing grouping."""
    added = checked_folders(folders)
    roots = added or [stored_path(path) for path in library.store.folders.all()]
    return _store_changes(library, changes_in(library.store, roots, progress, full=full), added, progress, full=full)


def read_files(library: OpenLibrary, files: Paths, progress: Progress) -> ScanReport:
    """Store the photos and faces of just these files. No folder is added, so a later scan leaves them as they are."""
    found = changes_to(library.store, [Path(file).resolve() for file in files], progress)
    return _store_changes(library, found, [], progress, full=False)


def prepare(library: OpenLibrary) -> None:
    """Begin a scan: refuse a read-only library, and finish any forgetting that was interrupted."""
    library.store.require_writable()
    wiping.finish(library)


def finish(library: OpenLibrary, report: ScanReport, progress: Progress) -> ScanReport:
    """End a scan: date the photos, import names, group the new faces, and name the groups that hints settle."""
    unreadable = update_dates(library, progress) + import_names(library, progress)
    search_turned(library, progress)
    regroup(library.store, library.agent, progress)
    hints.settle(library, progress)
    update_duplicates(library.store, library.thumbnails, progress)
    news.after_arrivals(library)
    return replace(report, skipped=report.skipped + unreadable)


def _require_models(library: OpenLibrary) -> None:
    """Refuse a scan that would download the default pack, which is the only one that a scan ever fetches."""
    default = library.store.setting("model") in (None, DEFAULT)
    if default and not chosen_folder(library.models) and not packs.status(None, DEFAULT).ready:
        advice = "Rescan, or `faceorg models --install`, downloads them"
        raise FaceorgError(f"New photos are waiting, but the face models are not on this computer. {advice}.")


class _PatientIndex(FileIndex):
    """Records no problem for the `untried` files, so each keeps any photo that it held, and is read again."""

    def __init__(self, library: OpenLibrary, untried: Container[bytes]) -> None:
        super().__init__(library.store)
        self._untried = untried

    def record_problem(self, file: PhotoFile, problem: str) -> None:
        if file.path not in self._untried:
            super().record_problem(file, problem)


def _store_changes(
    library: OpenLibrary,
    found: DiskChanges,
    added: list[Path],
    progress: Progress,
    *,
    full: bool,
    untried: Container[bytes] = (),
) -> ScanReport:
    store, index = library.store, _PatientIndex(library, untried)
    known = store.folders.all()
    filled = list(filter(store.files.any_in, known))
    networks = cache(partial(packs.networks, library.models, progress, store.setting("model")))
    if found.changed:
        networks()  # a scan that cannot get them writes nothing
        news.before_arrivals(library)
    thumbnails.discard_damaged(store, library.thumbnails)
    with store.transaction():
        store.folders.add(map(os.fsencode, added))
        for file in found.retagged:
            store.files.note_sidecars(file.path, file.sidecars)
    if found.retagged:
        from faceorg.library.scanning.versions import follow_sidecars  # brings in onnxruntime and Pillow

        follow_sidecars(library, found.retagged)
    photos = faces = 0
    if found.changed or found.outdated or lone_companions(store, found):
        from faceorg.library.scanning.ingest import ingest  # brings in onnxruntime and Pillow

        photos, faces = ingest(library, index, found, networks, progress, full=full)
    with store.transaction():
        index.drop(found.gone)  # last, so that a photo that has moved is never missing
        moved = [folder for folder in filled if not store.files.any_in(folder) and is_gone(folder)]
        store.folders.delete(moved)
    thumbnails.repair(store, library.thumbnails, progress)
    problems = [problem for problem in found.problems if problem.path not in moved and problem.path not in untried]
    emptied = filter(store.files.any_in, found.left_out["empty"])
    problems += [Unreachable(folder, _EMPTY_ROOT if folder in known else _EMPTY) for folder in emptied]
    skipped = tuple(Skipped(stored_path(path), reason) for path, reason in sorted(problems))
    videos, placeholders = len(found.left_out["video"]), len(found.left_out["placeholder"])
    endings = Counter(path.rpartition(b".")[2].lower().decode() for path in found.left_out["unsupported"])
    unsupported = dict(endings.most_common())
    return ScanReport(photos, faces, found.unchanged, index.count_missing(), skipped, videos, placeholders, unsupported)
