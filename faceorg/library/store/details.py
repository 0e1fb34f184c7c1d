"""The details of photos, what the library has stored to work them out from, and what it has exported of them."""

import json
from collections.abc import Callable, Iterable
from typing import NamedTuple

from faceorg.library.records import PhotoId
from faceorg.library.store.connection import AMONG, listed
from faceorg.library.store.database import Table
from faceorg.library.store.file_names import FileNames
from faceorg.photos.details import Details, Position


class DetailsRow(NamedTuple):
    keywords: tuple[str, ...] = ()
    camera: str | None = None
    position: Position | None = None
    place: str | None = None
    """The town at the position, as "Lisbon"."""
    country: str | None = None


class SourceRow(NamedTuple):
    """One file of a photo."""

    photo: PhotoId
    path: bytes
    sidecars: str | None
    embedded: Details
    catalogue: Details


class UserValues(NamedTuple):
    """What the user has said of a photo. None means nothing."""

    rating: int | None
    caption: str | None
    favourite: int | None
    date: str | None
    """A JSON list of seconds and precision."""
    turn: int | None


class PhotoDetails(Table):
    name = "photos"

    def get(self, photo: int) -> DetailsRow:
        return self.of_photos([photo]).get(PhotoId(photo), DetailsRow())

    def of_photos(self, photos: Iterable[int]) -> dict[PhotoId, DetailsRow]:
        sql = f"SELECT id, keywords, camera, latitude, longitude, place, country FROM photos WHERE id {AMONG}"
        return {
            photo: DetailsRow(_split(keywords), camera, None if north is None else (north, east), place, country)
            for photo, keywords, camera, north, east, place, country in self._db.rows(sql, listed(photos))
        }

    def sources(self, photos: Iterable[int]) -> list[SourceRow]:
        """Return these photos' files, the last modified first."""
        sql = f"""SELECT photo, path, sidecars, details, catalogue_details FROM files JOIN photos ON id = photo
                  WHERE photo {AMONG} ORDER BY modified DESC, path"""
        rows = self._db.rows(sql, listed(photos))
        return [SourceRow(id, path, beside, *map(Details.unpacked, stored)) for id, path, beside, *stored in rows]

    def put(self, photo: int, details: Details, place: str | None, country: str | None) -> bool:
        """Store what a photo's files and catalogues say. Return whether any of it is new."""
        north, east = details.position or (None, None)
        self.update(
            [photo],
            file_rating=details.rating,
            file_caption=details.caption,
            file_favourite=details.favourite,
            keywords="\n".join(details.keywords) or None,
            camera=details.camera,
            latitude=north,
            longitude=east,
            place=place,
            country=country,
        )
        return bool(self._db.value("SELECT changes()"))

    def from_files(self, photo: int) -> Details:
        """Return what `put` stored last."""
        sql = "SELECT file_rating, file_caption, file_favourite FROM photos WHERE id = ?"
        [(rating, caption, favourite)], row = self._db.rows(sql, photo), self.get(photo)
        return Details(rating, caption, favourite, row.keywords, row.camera, row.position)

    def without_forgotten(self, photo: int, details: Details) -> Details:
        """Drop the new keywords of a photo that lost a face or a keyword to forgetting: they may name that person."""
        sql = "SELECT keyword_forgotten FROM photos WHERE id = ?"
        if not (details.keywords and (self._db.value(sql, photo) or FileNames(self._db).blocked_in(photo))):
            return details
        known = self.get(photo).keywords
        return details._replace(keywords=tuple(word for word in details.keywords if word in known))

    def remove_keywords(self, unwanted: Callable[[str], bool]) -> set[PhotoId]:
        """Erase keywords wherever they are stored, and return the photos that had them."""
        changed = set()
        for photo, stored in self._db.rows("SELECT id, keywords FROM photos WHERE keywords NOT NULL"):
            if (kept := "\n".join(word for word in _split(stored) if not unwanted(word))) != stored:
                self.update([photo], keywords=kept or None, keyword_forgotten=True)
                changed.add(photo)
        for table, id, column in (("files", "path", "details"), ("photos", "id", "catalogue_details")):
            for key, stored in self._db.rows(f"SELECT {id}, {column} FROM {table} WHERE instr({column}, 'keywords')"):
                details = Details.unpacked(stored)
                if (left := tuple(word for word in details.keywords if not unwanted(word))) != details.keywords:
                    sql = f"UPDATE {table} SET {column} = ? WHERE {id} = ?"
                    self._db.run(sql, details._replace(keywords=left).packed(), key)
        return changed

    def user_values(self, photo: int) -> UserValues:
        sql = "SELECT user_rating, user_caption, user_favourite, user_date, user_turn FROM photos WHERE id = ?"
        return UserValues._make(self._db.rows(sql, photo)[0])

    def exported(self, photo: int) -> set[str]:
        """Return the digests of all values that this library has ever written to the photo's sidecars."""
        return set(json.loads(self._db.value("SELECT exported FROM photos WHERE id = ?", photo) or "[]"))

    def note_exported(self, photo: int, digests: Iterable[str]) -> None:
        if known := self.exported(photo).union(digests):
            self.update([photo], exported=json.dumps(sorted(known)))

    def hide_once(self, photos: Iterable[int]) -> None:
        """Hide photos for a catalogue, unless an import has done so before and the user may have overruled it."""
        sql = f"UPDATE photos SET hidden = 1, catalogue_hidden = 1 WHERE NOT catalogue_hidden AND id {AMONG}"
        self._db.run(sql, listed(photos))


class CatalogueAlbums(Table):
    """What imports have made of other programs' albums. The rows stay when the user removes an album or a photo."""

    name = "catalogue_albums"

    def album_for(self, key: str) -> int | None:
        album: int | None = self._db.value("SELECT album FROM catalogue_albums WHERE key = ?", key)
        return album

    def add_once(self, album: int, photos: Iterable[int]) -> None:
        """Append to an album the photos that no import has put into it before."""
        last = self._db.value("SELECT max(position) FROM album_photos WHERE album = ?", album) or 0
        had = set(self._db.column("SELECT photo FROM catalogue_album_photos WHERE album = ?", album))
        new = [(album, photo) for photo in dict.fromkeys(photos) if photo not in had]
        self._db.run_many("INSERT INTO catalogue_album_photos VALUES (?, ?)", new)
        rows = ((*pair, last + number) for number, pair in enumerate(new, 1))
        self._db.run_many("INSERT OR IGNORE INTO album_photos VALUES (?, ?, ?)", rows)


def _split(keywords: str | None) -> tuple[str, ...]:
    return tuple(keywords.split("\n")) if keywords else ()
