"""Make again the thumbnails that are lost or damaged. It takes the photos, and no face model."""

from contextlib import suppress

from faceorg.errors import InputError
from faceorg.library.store.database import AMONG, Catalogue, listed
from faceorg.library.store.paths import as_scanned
from faceorg.library.store.thumbnails import Thumbnails
from faceorg.progress import Progress

_STAMP = "thumbnails"  # the setting that holds the state of their file after the last scan
_PICTURED = {"photos": "FROM photos WHERE width IS NOT NULL", "faces": "FROM faces WHERE x IS NOT NULL"}


def discard_damaged(catalogue: Catalogue, thumbnails: Thumbnails) -> None:
    """Reads every thumbnail, but only if their file has changed since the last scan."""
    if thumbnails.stamp() != catalogue.setting(_STAMP):
        thumbnails.discard_damaged()


def remake(catalogue: Catalogue, thumbnails: Thumbnails, progress: Progress) -> None:
    photos, faces = (_lacking(catalogue, thumbnails, table) for table in _PICTURED)
    holders = catalogue.column(f"SELECT photo FROM faces WHERE id {AMONG}", listed(faces))
    wanted = catalogue.column(f"SELECT DISTINCT photo FROM files WHERE photo {AMONG}", listed({*photos, *holders}))
    for done, photo in enumerate(wanted):
        progress("Making thumbnails", done, len(wanted))
        _remake(catalogue, thumbnails, photo)
    if (stamp := thumbnails.stamp()) != catalogue.setting(_STAMP):
        catalogue.set_setting(_STAMP, stamp)


def _lacking(catalogue: Catalogue, thumbnails: Thumbnails, table: str) -> set[int]:
    if catalogue.rows(f"SELECT count(*), total(id) {_PICTURED[table]}") == [thumbnails.tally(table)]:
        return set()
    return set(catalogue.column(f"SELECT id {_PICTURED[table]}")) - thumbnails.ids(table)


def _remake(catalogue: Catalogue, thumbnails: Thumbnails, photo: int) -> None:
    from faceorg.library.scanning.reading import thumbnails_of  # brings in onnxruntime and Pillow

    faces = catalogue.rows("SELECT id, x, y, width, height FROM faces WHERE photo = ? AND x IS NOT NULL", photo)
    for path, size, modified in catalogue.rows("SELECT path, size, modified FROM files WHERE photo = ?", photo):
        with suppress(InputError, OSError, MemoryError):  # the next scan tries again
            if as_scanned(path, size, modified):
                whole, portraits = thumbnails_of(path, [face[1:] for face in faces])
                thumbnails.store(photo, whole, zip((face[0] for face in faces), portraits, strict=True))
                return
