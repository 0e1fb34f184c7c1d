"""What the user says about near copies: which one to keep, or that they are not copies. No file is deleted."""

from collections.abc import Iterable

from faceorg.errors import InputError
from faceorg.library.journal.edit import Edit
from faceorg.library.lookup import photo_ids
from faceorg.library.records import PhotoId


def keep(edit: Edit, photos: Iterable[int]) -> None:
    """Hide the other copies of each photo, and give it their albums, favourite, rating and caption."""
    for kept, others in _with_copies(edit, photos).items():
        if (records := {photo.id: photo for photo in edit.store.photos.records([kept, *others])})[kept].path is None:
            raise InputError(f"The file of photo {kept} is missing, so its copies were not hidden.")
        own = records.pop(kept)
        if not own.favourite and any(other.favourite for other in records.values()):
            edit.set("user_favourite", [kept], 1)
        if (rating := max(other.rating for other in records.values())) > own.rating:
            edit.set("user_rating", [kept], rating)
        captions = dict.fromkeys(filter(None, (photo.caption for photo in (own, *records.values()))))
        if (caption := "\n".join(captions)) != (own.caption or ""):
            edit.set("user_caption", [kept], caption)
        _take_places(edit, kept, others)
        edit.set("photo_hidden", [kept], 0)
        edit.set("photo_hidden", others, 1)


def keep_apart(edit: Edit, photos: Iterable[int]) -> None:
    """Take photos out of their sets for good."""
    rows = edit.store.duplicates.rows(photo_ids(edit.store, photos)).values()
    leaving = [row.id for row in rows if row.copy_set]
    edit.set("copy_set", leaving, None)
    edit.set("kept_apart", leaving, 1)


def _with_copies(edit: Edit, photos: Iterable[int]) -> dict[PhotoId, list[PhotoId]]:
    """Return the other copies of each photo. A missing one is left out, since the user has not seen it."""
    wanted, found = dict.fromkeys(photo_ids(edit.store, photos)), {}
    for rows in edit.store.duplicates.sets(wanted):
        present = {file.photo for file in edit.store.files.of_photos(row.id for row in rows)}
        kept, *also = (row.id for row in rows if row.id in wanted)
        if also:
            raise InputError(f"Photos {kept} and {also[0]} are copies of each other. Keep one of them.")
        if others := [row.id for row in rows if row.id != kept and row.id in present and not row.hidden]:
            found[kept] = others
    return found


def _take_places(edit: Edit, kept: PhotoId, others: list[PhotoId]) -> None:
    """Put the kept photo where its copies are in albums, and on the covers that they are on."""
    albums = edit.store.albums
    for album in set(albums.holding(others)) - set(albums.holding([kept])):
        positions = albums.positions(album)
        edit.insert("album_photo", [kept], album=album, position=min(positions[o] for o in others if o in positions))
    edit.set("album_cover", [album.id for album in albums.all() if album.cover in others], kept)
