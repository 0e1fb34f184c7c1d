"""Read albums. Hidden and missing photos are left out, and keep their place for when they return."""

import itertools
from dataclasses import dataclass

from faceorg.errors import InputError
from faceorg.library.lookup import album_called
from faceorg.library.records import Photo, PhotoId
from faceorg.library.store.albums import AlbumRow
from faceorg.library.store.store import Store
from faceorg.text import caseless, folded


@dataclass(frozen=True)
class AlbumSummary:
    id: int
    name: str
    photos: list[PhotoId]
    cover: PhotoId | None
    """The photo that the user chose, or else the first."""

    @property
    def count(self) -> int:
        return len(self.photos)


def names(store: Store) -> list[str]:
    return [album.name for album in _by_name(store)]


def name_of(store: Store, album: int) -> str:
    for row in store.albums.all():
        if row.id == album:
            return row.name
    raise InputError("This album has been deleted.")


def unused_name(store: Store, name: str) -> str:
    """Return the name, with a number after it if an album has it already."""
    taken = {caseless(album.name) for album in store.albums.all()}
    candidates = (f"{name} ({number})" if number > 1 else name for number in itertools.count(1))
    return next(candidate for candidate in candidates if caseless(candidate) not in taken)


def summaries(store: Store) -> list[AlbumSummary]:
    with store.transaction(write=False):
        found = [(album, store.albums.photos(album.id)) for album in _by_name(store)]
    return [
        AlbumSummary(album.id, album.name, photos, album.cover if album.cover in photos else next(iter(photos), None))
        for album, photos in found
    ]


def photo_ids(store: Store, name: str) -> list[PhotoId]:
    return store.albums.photos(album_called(store, name).id)


def photos(store: Store, name: str) -> list[Photo]:
    with store.transaction(write=False):
        order = photo_ids(store, name)
        records = {photo.id: photo for photo in store.photos.records(order)}
    return [records[photo] for photo in order]


def holding(store: Store, photo: int) -> list[str]:
    """Return the names of the albums that a photo is in."""
    albums = store.albums.holding([photo])
    return [album.name for album in _by_name(store) if album.id in albums]


def _by_name(store: Store) -> list[AlbumRow]:
    return sorted(store.albums.all(), key=lambda album: (folded(album.name), album.name))
