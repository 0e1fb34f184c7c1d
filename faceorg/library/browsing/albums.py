"""Read albums. Hidden and missing photos are left out, and keep their place for when they return."""

from dataclasses import dataclass

from faceorg.library.lookup import album_called
from faceorg.library.records import Photo, PhotoId
from faceorg.library.store.albums import AlbumRow
from faceorg.library.store.store import Store
from faceorg.text import folded


@dataclass(frozen=True)
class AlbumSummary:
    name: str
    count: int
    cover: PhotoId | None
    """The photo that the user chose, or else the first."""


def names(store: Store) -> list[str]:
    return [album.name for album in _by_name(store)]


def summaries(store: Store) -> list[AlbumSummary]:
    with store.transaction(write=False):
        found = [(album, store.albums.photos(album.id)) for album in _by_name(store)]
    return [
        AlbumSummary(album.name, len(photos), album.cover if album.cover in photos else next(iter(photos), None))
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
