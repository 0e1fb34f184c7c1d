"""Photos by date and by folder, and what the viewer shows of one. A photo that no file holds is left out."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from faceorg.library.browsing.browse import Browser
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Face, PhotoId
from faceorg.library.store.paths import stored_path
from faceorg.photos.dates import FILE_TIME, GUESSES
from faceorg.photos.written_dates import Written


class Month(NamedTuple):
    """The number is 0 if only the year is known, and both are 0 for undated photos."""

    year: int
    number: int


@dataclass(frozen=True)
class Photo:
    id: PhotoId
    paths: list[Path]
    """Every file that held it at the last scan."""
    width: int
    height: int
    date: str
    """Its date in words."""
    turn: int = 1
    """The orientation to apply after that of the file."""


@dataclass(frozen=True)
class Timeline:
    """Each list has the newest photo first."""

    photos: list[PhotoId]
    months: dict[int, Month]
    """The month of each photo."""
    folders: dict[Path, list[PhotoId]]
    """The photos in each folder and in the folders inside it. The outermost are the folders that were scanned."""


def photo(library: OpenLibrary, id: int) -> Photo | None:
    row, files = library.store.photos.get(id), library.store.files.of_photos([id])
    if not (row and files):
        return None
    return Photo(row.id, [stored_path(file.path) for file in files], *row.size, date_in_words(library, id), row.turn)


def date_in_words(library: OpenLibrary, photo: int) -> str:
    """Return a photo's date, saying no more than is known of it, and marking a guess as one."""
    record = next(iter(library.store.photos.records([photo])), None)
    if record is None or record.taken is None or record.date_source == FILE_TIME:
        return "Undated"
    moment, source = Written(record.taken, "second").moment, record.date_source
    day = f"{moment.day} {moment:%B %Y}"
    forms = {"year": f"{moment:%Y}", "month": f"{moment:%B %Y}", "day": day}
    date = forms.get(record.date_precision or "", f"{day}, {moment:%H:%M}")
    return f"{date} (a guess from the {source})" if source in GUESSES else date


def faces_in(library: OpenLibrary, photo: int) -> list[Face]:
    """Return the faces of a photo, from left to right."""
    faces = library.store.faces.records(library.store.faces.in_photos([photo]))
    return sorted((face for face in faces if face.box), key=lambda face: face.box or ())


def timeline(library: OpenLibrary) -> Timeline:
    with library.store.transaction(write=False):
        rows, roots = library.store.photos.dated_files(), set(Browser(library.store).folders())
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
    named = {key: Month(*divmod(key, 100)) for key in {row.month for row in rows}}
    months: dict[int, Month] = {id: named[key] for id, key, _ in rows}
    return Timeline([*map(PhotoId, months)], months, dict(folders))


def _up_to(folder: Path, roots: set[Path]) -> list[Path]:
    """Return the folder and its parents, as far as the outermost root."""
    chain = [folder, *folder.parents]
    return chain[: 1 + max((place for place, each in enumerate(chain) if each in roots), default=0)]
