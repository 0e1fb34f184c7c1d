"""Make albums of a catalogue's albums.

An album, and each photo of it, is imported only once, so that what the user has removed stays away.
"""

from collections.abc import Iterable, Mapping
from itertools import count

from faceorg.exchange.catalogues.records import CatalogueAlbum
from faceorg.library.lookup import tidy_name
from faceorg.library.records import Change, PhotoId
from faceorg.library.store.store import Store
from faceorg.text import caseless


def import_albums(store: Store, albums: Iterable[CatalogueAlbum], photos: Mapping[int, PhotoId]) -> int:
    """Return how many of the albums the library now has. `photos` maps the catalogue's ids to the library's."""
    imported = set()
    with store.transaction():
        names = {album.id: caseless(album.name) for album in store.albums.all()}
        for album in albums:
            members = [photos[id] for id in album.photos if id in photos]
            id = store.catalogue_albums.album_for(album.key)
            if id is None and members:
                name = _free_name(tidy_name(album.name) or "Untitled", set(names.values()))
                id = store.albums.insert(name=name)
                store.catalogue_albums.insert(key=album.key, album=id)
                names[id] = caseless(name)
            if id is not None and id in names:
                store.catalogue_albums.add_once(id, members)
                imported.add(id)
        store.announce(Change(albums=frozenset(imported)))
    return len(imported)


def _free_name(name: str, taken: set[str]) -> str:
    names = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(one for one in names if caseless(one) not in taken)
