"""Tell which program wrote a catalogue, and read it."""

import os
from pathlib import Path

from faceorg.errors import InputError, explained
from faceorg.exchange.catalogues import apple, digikam
from faceorg.exchange.catalogues.database import private_copy
from faceorg.exchange.catalogues.records import Catalogue

READERS = (apple, digikam)
_DATABASES = ("database/Photos.sqlite", "Photos.sqlite", "digikam4.db")
_OLD_APPLE = ("database/photos.db", "Database/apdb/Library.apdb")
_WANTED = "Choose digiKam's digikam4.db, or an Apple Photos library"


class PhotosNotFound(InputError):
    """A catalogue is sound, but none of its photos is where it was looked for."""


def read_catalogue(path: str | os.PathLike[str], photos: str | os.PathLike[str] | None = None) -> Catalogue:
    """Read a database, or the folder that holds one. `photos` is the folder where its photos are now."""
    with explained(f"Cannot import {path}", InputError, also=(ValueError, RuntimeError)):
        file = _database_at(Path(path).expanduser())
        folder = None if photos is None else Path(photos).expanduser().resolve()
        if folder and not folder.is_dir():
            raise InputError(f"Cannot import {path}: there is no folder {photos} to find its photos in.")
    with private_copy(file) as database:
        reader = next((reader for reader in READERS if reader.recognises(database)), None)
        if reader is None:
            raise InputError(f"Cannot import {file}: it is another kind of database. {_WANTED}.")
        catalogue: Catalogue = reader.read(database, folder)
    if catalogue.photos and not any(photo.is_there for photo in catalogue.photos):
        where = f"is in {folder}" if folder else "is where it says"
        raise PhotosNotFound(
            f"Cannot import {file}: none of its photos, such as {catalogue.photos[0].path}, {where}. "
            "Say which folder they are in now or, if they are only in the cloud, download them."
        )
    return catalogue


def is_catalogue(path: Path) -> bool:
    """Return whether a path is named as a catalogue is."""
    return path.suffix.lower() == ".photoslibrary" or path.name in _DATABASES


def _database_at(path: Path) -> Path:
    if path.is_file():
        return path.resolve()
    if not path.is_dir():
        raise InputError(f"Cannot import {path}: there is no such file or folder.")
    os.scandir(path).close()  # raises where macOS has not given this program access to Photos
    if file := next((path / name for name in _DATABASES if (path / name).is_file()), None):
        return file.resolve()
    if any((path / name).exists() for name in _OLD_APPLE):
        raise InputError(
            f"Cannot import {path}: it has no Photos.sqlite, like a library from before macOS 10.15. "
            "Open a copy in a newer Photos to convert it."
        )
    raise InputError(f"Cannot import {path}: the folder holds no catalogue. {_WANTED}.")
