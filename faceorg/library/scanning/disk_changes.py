"""How the folders on disk differ from the catalogue. Nothing is opened, and nothing is written."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from faceorg.library.store.database import Catalogue
from faceorg.photos.walk import Exclusions, Passed, PhotoFile, Unreachable, prefixes, stem_of, walk
from faceorg.progress import Progress

_REPORT_EVERY = 500  # files


@dataclass
class DiskChanges:
    changed: list[PhotoFile] = field(default_factory=list)  # new ones included
    retagged: list[PhotoFile] = field(default_factory=list)  # only a sidecar has changed
    gone: list[bytes] = field(default_factory=list)  # known files that are deleted or now left out
    replaced: dict[bytes, int] = field(default_factory=dict)  # the photo whose place a changed file has taken
    problems: list[Unreachable] = field(default_factory=list)
    passed: dict[str, list[bytes]] = field(default_factory=lambda: {k: [] for k in ("video", "placeholder", "twin")})
    empty: list[bytes] = field(default_factory=list)  # folders
    unchanged: int = 0


def survey(catalogue: Catalogue, roots: Sequence[Path], progress: Progress, *, full: bool) -> DiskChanges:
    """With `full`, every file counts as changed."""
    exclusions = Exclusions(catalogue.setting("exclusions", []))
    unseen = {row[0]: row for row in catalogue.rows("SELECT path, size, modified, sidecars, photo, problem FROM files")}
    found = DiskChanges()
    for count, file in enumerate(walk(roots, exclusions)):
        if count % _REPORT_EVERY == 0:
            progress("Looking for photos", count, 0)
        if isinstance(file, PhotoFile):
            row = unseen.pop(file.path, None)
            if row is None or full or row[1] != file.size or row[2] != file.modified:
                found.changed.append(file)
                if row and row[4]:
                    found.replaced[file.path] = row[4]
            elif row[5]:
                found.problems.append(Unreachable(file.path, row[5]))
            else:
                found.unchanged += 1
                if row[3] != file.sidecars:
                    found.retagged.append(file)
        elif isinstance(file, Passed):
            found.passed.get(file.kind, found.empty).append(file.path)
        else:
            found.problems.append(file)
    found.gone = _gone(catalogue, found, list(unseen), [os.fsencode(root) for root in roots], exclusions)
    # A RAW file and its JPEG, or a photo and its conversion, take each other's place.
    if photos := {stem_of(path): unseen[path][4] for path in found.gone if unseen[path][4]}:
        heirs = {file.path: photos[stem] for file in found.changed if (stem := stem_of(file.path)) in photos}
        found.replaced = heirs | found.replaced
    return found


def is_gone(path: bytes) -> bool:
    """Whether it certainly does not exist. Any other failure to look leaves the question open."""
    try:
        os.stat(path)  # noqa: PTH116 (pathlib takes no bytes)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _gone(
    catalogue: Catalogue, found: DiskChanges, unseen: list[bytes], roots: list[bytes], exclusions: Exclusions
) -> list[bytes]:
    """A folder that is unreachable or empty, as an unplugged drive's is, says nothing about the files in it."""
    doubtful = [problem.path for problem in found.problems] + found.passed["placeholder"] + found.empty
    doubtful += filter(is_gone, catalogue.column("SELECT path FROM folders"))
    doubts, twins, inside = {os.path.normpath(path) for path in doubtful}, set(found.passed["twin"]), prefixes(roots)
    gone, empty = [], set(found.empty)
    for path in unseen:
        # The innermost root, since a folder that was added by name overrules a pattern.
        root = max((root for root in inside if path.startswith(root)), key=len, default=None)
        if root is None:
            continue
        left_out = path in twins or (exclusions and exclusions.cover(path, root))
        spare = _is_within(path, empty) and _has_copy(catalogue, path)
        if left_out or spare or (not _is_within(path, doubts) and is_gone(path)):
            gone.append(path)
    return gone


def _has_copy(catalogue: Catalogue, path: bytes) -> bool:
    sql = "SELECT path FROM files WHERE photo = (SELECT photo FROM files WHERE path = ?)"
    return not all(map(is_gone, catalogue.column(sql, path)))


def _is_within(path: bytes, places: set[bytes]) -> bool:
    while path and path not in places:
        path = path.rpartition(os.fsencode(os.sep))[0]
    return bool(path)
