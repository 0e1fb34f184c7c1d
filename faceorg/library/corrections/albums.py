"""Make and change albums: photos that the user picked, in the user's order. None of it costs anything."""

from collections.abc import Container, Iterable

from faceorg.errors import InputError
from faceorg.library.journal.edit import Edit
from faceorg.library.lookup import album_called, photo_ids, tidy_name
from faceorg.library.records import PhotoId
from faceorg.text import caseless

_LEAST_GAP = 1e-6  # between positions; below it, the album is numbered afresh


def create(edit: Edit, name: str, photos: Iterable[int]) -> None:
    album = edit.store.albums.next_id()
    edit.insert("album", [album], name=_free_name(edit, name), cover=None)
    _append(edit, album, photos)


def rename(edit: Edit, name: str, new_name: str) -> None:
    album = album_called(edit.store, name).id
    edit.set("album_name", [album], _free_name(edit, new_name, album))


def delete(edit: Edit, name: str) -> None:
    album = album_called(edit.store, name).id
    edit.delete("album_photo", edit.store.albums.positions(album), album=album)
    edit.delete("album", [album])


def add(edit: Edit, name: str, photos: Iterable[int]) -> None:
    _append(edit, album_called(edit.store, name).id, photos)


def remove(edit: Edit, name: str, photos: Iterable[int]) -> None:
    edit.delete("album_photo", photo_ids(edit.store, photos), album=album_called(edit.store, name).id)


def move(edit: Edit, name: str, photos: Iterable[int], before: int | None) -> None:
    """Put an album's photos, in the order given, before another of its photos, or with None at the end."""
    album = album_called(edit.store, name).id
    positions = edit.store.albums.positions(album)
    moved = _members(edit, name, positions, photos)
    order, moving = list(positions), set(moved)
    place = len(order) if before is None else order.index(*_members(edit, name, positions, [before]))
    earlier, later = ([photo for photo in part if photo not in moving] for part in (order[:place], order[place:]))
    if earlier + moved + later == order:
        return
    low = positions[earlier[-1]] if earlier else min(positions.values()) - len(moved) - 1
    gap = (positions[later[0]] - low) / (len(moved) + 1) if later else 1
    if gap < _LEAST_GAP:
        moved, low, gap = earlier + moved + later, 0, 1
    edit.delete("album_photo", moved, album=album)
    _insert(edit, album, moved, low, gap)


def set_cover(edit: Edit, name: str, photo: int) -> None:
    album = album_called(edit.store, name).id
    edit.set("album_cover", [album], *_members(edit, name, edit.store.albums.positions(album), [photo]))


def _append(edit: Edit, album: int, photos: Iterable[int]) -> None:
    there = edit.store.albums.positions(album)
    new = [photo for photo in photo_ids(edit.store, photos) if photo not in there]
    _insert(edit, album, new, max(there.values(), default=0), 1)


def _insert(edit: Edit, album: int, photos: Iterable[int], after: float, gap: float) -> None:
    for number, photo in enumerate(photos, 1):
        edit.insert("album_photo", [photo], album=album, position=after + number * gap)


def _members(edit: Edit, name: str, members: Container[int], photos: Iterable[int]) -> list[PhotoId]:
    checked = photo_ids(edit.store, photos)
    for photo in checked:
        if photo not in members:
            raise InputError(f"Photo {photo} is not in the album “{name}”.")
    return checked


def _free_name(edit: Edit, name: str, album: int | None = None) -> str:
    if not (tidy := tidy_name(name)):
        raise InputError("An album needs a name.")
    for other in edit.store.albums.all():
        if other.id != album and caseless(other.name) == caseless(tidy):
            raise InputError(
                f"There is already an album called “{other.name}”. Choose another name, or add to that one."
            )
    return tidy
