"""List the sets of copies, each with its best copy first."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from faceorg.library.records import PhotoId
from faceorg.library.store.duplicates import CopyRow
from faceorg.library.store.files import FileRow
from faceorg.library.store.paths import stored_path
from faceorg.library.store.store import Store

_LOSSLESS = (b".png", b".tif", b".tiff", b".bmp")
_SQUEEZED = 3  # a copy with this many times fewer bytes than another is the worse one, whatever its tags


@dataclass(frozen=True)
class Copy:
    """One file of a photo, with what a user needs to choose among copies."""

    photo: PhotoId
    path: Path
    width: int
    height: int
    bytes: int
    taken: float | None
    date_source: str | None
    date_precision: str | None


def near_copies(store: Store) -> list[list[PhotoId]]:
    """Return the sets that have two photos or more, not counting the hidden and the missing."""
    sets, files = store.duplicates.sets(), defaultdict[PhotoId | None, list[FileRow]](list)
    for file in store.files.of_photos(row.id for rows in sets for row in rows):
        files[file.photo].append(file)
    shown = ([row for row in rows if not row.hidden and row.id in files] for rows in sets)
    return sorted((_best_first(rows, files) for rows in shown if len(rows) > 1), key=min)


def exact_copies(store: Store) -> list[PhotoId]:
    """Return the photos that several files hold."""
    return store.duplicates.with_several_files()


def copies(store: Store, photos: list[PhotoId]) -> list[Copy]:
    """Return every file of these photos, in the photos' order."""
    rows, records = store.duplicates.rows(photos), {photo.id: photo for photo in store.photos.records(photos)}
    return [
        Copy(id, stored_path(file.path), row.width, row.height, file.size, at.taken, at.date_source, at.date_precision)
        for id in photos
        if (row := rows.get(id)) and (at := records.get(id))
        for file in store.files.of_photos([id])
    ]


def _best_first(rows: list[CopyRow], files: dict[PhotoId | None, list[FileRow]]) -> list[PhotoId]:
    """Rank by pixels, then by the camera's tags, then by bytes: saving a photo again can make it larger, not better."""
    lossy = [file.size for row in rows for file in files[row.id] if not file.path.lower().endswith(_LOSSLESS)]

    def rank(row: CopyRow) -> tuple[int, bool, int, int]:
        size = max(file.size for file in files[row.id])
        return row.width * row.height, bool(row.shot) and size * _SQUEEZED >= max(lossy, default=0), size, -row.id

    return [row.id for row in sorted(rows, key=rank, reverse=True)]
