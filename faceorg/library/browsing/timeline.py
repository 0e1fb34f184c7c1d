"""Photos by date and by folder, and what the viewer shows of one. A photo that no file holds is left out."""

import os
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from faceorg.library.browsing.browse import Browser
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Face, PhotoId
from faceorg.library.store.paths import stored_path

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # fromtimestamp refuses earlier dates on Windows


class Month(NamedTuple):
    """Both are 0 for photos without a date."""

    year: int
    number: int


@dataclass(frozen=True)
class Photo:
    id: PhotoId
    paths: list[Path]
    """Every file that held it at the last scan."""
    width: int
    height: int
    taken: datetime | None


@dataclass(frozen=True)
class Timeline:
    """Each list has the newest photo first."""

    photos: list[PhotoId]
    months: dict[int, Month]
    """Of each photo."""
    folders: dict[Path, list[PhotoId]]
    """With the photos of the folders inside each. They go up to the folders that were scanned, and no further."""


def photo(library: OpenLibrary, id: int) -> Photo | None:
    sql = "SELECT path, width, height, taken FROM files JOIN photos ON id = photo WHERE id = ? ORDER BY path"
    if not (rows := library.store.rows(sql, id)):
        return None
    _, width, height, taken = rows[0]
    date = None if taken is None else _EPOCH + timedelta(seconds=taken)
    return Photo(PhotoId(id), [stored_path(row[0]) for row in rows], width, height, date)


def faces_in(library: OpenLibrary, photo: int) -> list[Face]:
    """From left to right."""
    faces = Browser(library.store).faces(
        library.store.column("SELECT id FROM faces WHERE photo = ? AND x IS NOT NULL", photo)
    )
    return sorted(faces, key=lambda face: face.box or ())


def timeline(library: OpenLibrary) -> Timeline:
    sql = """SELECT id, coalesce(CAST(strftime('%Y%m', taken, 'unixepoch') AS INTEGER), 0), path
             FROM files JOIN photos ON id = photo ORDER BY taken DESC, id DESC"""
    with library.store.transaction(write=False):
        rows, roots = library.store.rows(sql), set(Browser(library.store).folders())
    folders: dict[Path, list[PhotoId]] = defaultdict(list)
    chains: dict[bytes, list[list[PhotoId]]] = {}
    separator = os.fsencode(os.sep)
    for id, _, path in rows:
        folder = path[: path.rfind(separator) + 1]
        if folder not in chains:
            chains[folder] = [folders[each] for each in _up_to(stored_path(folder), roots)]
        for photos in chains[folder]:
            if not photos or photos[-1] != id:  # copies of a photo count once
                photos.append(id)
    named = {key: Month(*divmod(key, 100)) for key in {row[1] for row in rows}}
    months = {id: named[key] for id, key, _ in rows}
    return Timeline(list(months), months, dict(folders))


def _up_to(folder: Path, roots: set[Path]) -> list[Path]:
    """The folder and its parents, as far as the outermost root."""
    chain = [folder, *folder.parents]
    return chain[: 1 + max((place for place, each in enumerate(chain) if each in roots), default=0)]
