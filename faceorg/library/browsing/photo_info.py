"""Gather all that the library knows of one photo, for the viewer's panel."""

from pathlib import Path
from typing import NamedTuple

from faceorg.library.browsing import albums
from faceorg.library.browsing.timeline import date_in_words, faces_in
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Face, Photo
from faceorg.library.store.details import DetailsRow
from faceorg.library.store.paths import stored_path


class FileInfo(NamedTuple):
    path: Path
    size: int
    companion: bool


class PhotoInfo(NamedTuple):
    photo: Photo
    date: str
    """Its date in words."""
    details: DetailsRow
    size: tuple[int, int]
    faces: list[Face]
    albums: list[str]
    files: list[FileInfo]


def photo_info(library: OpenLibrary, photo: int) -> PhotoInfo | None:
    """Return what is known of a photo, or None if it has been forgotten."""
    store = library.store
    with store.transaction(write=False):
        if not (records := store.photos.records([photo])):
            return None
        files = store.files.of_photos([photo], companions=True)
        return PhotoInfo(
            records[0],
            date_in_words(library, photo),
            store.details.get(photo),
            store.photos[photo].size,
            faces_in(library, photo),
            albums.holding(store, photo),
            [FileInfo(stored_path(file.path), file.size, bool(file.companion)) for file in files],
        )
