"""Albums, and the photos that each holds. The user's changes to them go through the journal."""

from collections.abc import Iterable
from typing import NamedTuple

from faceorg.library.records import PhotoId
from faceorg.library.store.connection import AMONG, listed
from faceorg.library.store.database import Table
from faceorg.library.store.photos import IS_SHOWN


class AlbumRow(NamedTuple):
    id: int
    name: str
    cover: PhotoId | None
    """The photo that the user chose. It counts while it is shown in the album."""


class Albums(Table):
    name = "albums"

    def all(self) -> list[AlbumRow]:
        return list(map(AlbumRow._make, self._db.rows("SELECT id, name, cover FROM albums ORDER BY id")))

    def next_id(self) -> int:
        """Return an id that no album has ever had."""
        return int(self._db.value("SELECT seq FROM sqlite_sequence WHERE name = 'albums'") or 0) + 1

    def positions(self, album: int) -> dict[PhotoId, float]:
        """Return all of an album's photos in order, hidden and missing ones too, each with its position."""
        return dict(self._db.rows("SELECT photo, position FROM album_photos WHERE album = ? ORDER BY 2, 1", album))

    def photos(self, album: int) -> list[PhotoId]:
        """Return an album's photos in order, leaving out the hidden and the missing."""
        sql = f"""SELECT photo FROM album_photos JOIN photos ON photos.id = album_photos.photo
                  WHERE album = ? AND {IS_SHOWN} ORDER BY position, 1"""
        return self._db.column(sql, album)

    def holding(self, photos: Iterable[int]) -> list[int]:
        """Return the albums that have any of these photos."""
        return self._db.column(f"SELECT DISTINCT album FROM album_photos WHERE photo {AMONG}", listed(photos))
