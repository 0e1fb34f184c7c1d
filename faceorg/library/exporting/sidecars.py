"""The XMP sidecars beside photos: finding them, and exporting names to them."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from faceorg.errors import FaceorgError, InputError
from faceorg.exchange.tags.regions import Box, Region
from faceorg.files import replacing
from faceorg.library.corrections.people import tidy_name
from faceorg.library.records import Certainty
from faceorg.library.scanning.scan import Skipped
from faceorg.library.store.database import Catalogue
from faceorg.library.store.paths import stored_path, writable
from faceorg.photos.formats import RAW_SUFFIXES
from faceorg.progress import Progress

_NAMED = "faces JOIN people ON people.id = person WHERE name IS NOT NULL AND x IS NOT NULL AND NOT dismissed"


@dataclass(frozen=True)
class ExportReport:
    """After a dry run, what would have happened."""

    created: tuple[Path, ...]
    updated: tuple[Path, ...]
    unchanged: int  # sidecars
    unconfirmed: int  # faces of named people that were left out
    skipped: tuple[Skipped, ...]


class Sidecars:
    """Lists each folder once for a run of photos."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._in = lru_cache(64)(_sidecars_in)

    def of(self, path: Path, photo: int) -> list[Path]:
        """Those that exist: a.jpg.xmp, then a.xmp, in any letter case."""
        there = self._in(path.parent)
        short = _spelt_like(there, path.stem + ".xmp")
        return _spelt_like(there, path.name + ".xmp") + (short if short and self._owns_stem(path, photo) else [])

    def _owns_stem(self, path: Path, photo: int) -> bool:
        """Where a.jpg and a.png are different photos, nothing says whose a.xmp is. A RAW file's claim is the best."""
        stem = os.fsencode(path.with_suffix(""))
        sql = "SELECT path FROM files WHERE path > ? AND path < ? AND photo != ?"
        near = self._catalogue.column(sql, stem + b".", stem + b"/", photo)
        is_raw = os.fsencode(path.suffix.lower()) in RAW_SUFFIXES
        return is_raw or not any(other.rpartition(b".")[0] == stem for other in near)


def _sidecars_in(folder: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.lower().endswith(".xmp"):
                found.setdefault(entry.name.lower(), []).append(Path(entry.path))
    return found


def _spelt_like(there: dict[str, list[Path]], name: str) -> list[Path]:
    alike = sorted(there.get(name.lower(), []))
    return [path for path in alike if path.stem == name[:-4]] or alike


def export_xmp(catalogue: Catalogue, progress: Progress, *, dry_run: bool, unconfirmed: bool) -> ExportReport:
    if not dry_run:
        catalogue.require_writable()
    export = _Export(catalogue, dry_run, Certainty.GUESSED if unconfirmed else Certainty.CONFIRMED)
    sql = f"""SELECT path, size, modified, orientation, photo, width, height FROM files JOIN photos ON id = photo
              WHERE photo IN (SELECT photo FROM {_NAMED} AND hold >= ?
                              UNION SELECT photo FROM faces JOIN file_names ON face = id) ORDER BY path"""
    files = catalogue.rows(sql, export.least)
    for done, (path, size, modified, orientation, photo, *upright) in enumerate(files):
        progress("Checking sidecars" if dry_run else "Writing sidecars", done, len(files))
        export.file(stored_path(path), (size, modified), orientation, photo, upright)
    sql = f"SELECT count(*) FROM {_NAMED} AND hold < ? AND photo IN (SELECT photo FROM files)"
    left_out = catalogue.value(sql, export.least)
    return ExportReport(tuple(export.created), tuple(export.updated), export.unchanged, left_out, tuple(export.skipped))


class _Export:
    def __init__(self, catalogue: Catalogue, dry_run: bool, least: Certainty) -> None:
        self._catalogue, self._dry_run, self.least = catalogue, dry_run, least
        self._sidecars = Sidecars(catalogue)
        self.created: list[Path] = []
        self.updated: list[Path] = []
        self.skipped: list[Skipped] = []
        self.unchanged = 0

    def file(self, path: Path, state: tuple[int, int], orientation: int, photo: int, upright: list[int]) -> None:
        from faceorg.exchange.tags.xmp_writing import writable_name  # brings in lxml

        if problem := _changed(path, state):
            self.skipped.append(Skipped(path, problem))
            return
        sql = f"SELECT faces.id, name, x, y, width, height FROM {_NAMED} AND hold >= ? AND photo = ? ORDER BY faces.id"
        faces = {
            face: Region(writable_name(name), box.stored(orientation))
            for face, name, *pixels in self._catalogue.rows(sql, self.least, photo)
            if (box := Box.of_pixels(pixels, *upright).clipped())
        }
        if not self._dry_run:
            self._remember(faces)
        size = (upright[1], upright[0]) if orientation > 4 else (upright[0], upright[1])
        for sidecar in self._sidecars.of(path, photo) or [path.with_name(path.name + ".xmp")]:
            try:
                self._write(sidecar, list(faces.values()), size, photo)
            except FaceorgError as error:
                cause = getattr(error.__cause__, "strerror", None)
                reason = str(error) if isinstance(error, InputError) else f"it cannot be written: {cause or error}"
                self.skipped.append(Skipped(sidecar, reason))

    def _remember(self, faces: dict[int, Region]) -> None:
        """Before the writing, so that reading a sidecar back never takes its names for news."""
        with self._catalogue.transaction():
            rows = [(face, region.name) for face, region in faces.items()]
            self._catalogue.run_many("INSERT OR IGNORE INTO file_names (face, name) VALUES (?, ?)", rows)

    def _write(self, sidecar: Path, regions: list[Region], size: tuple[int, int], photo: int) -> None:
        from faceorg.exchange.tags.markup import read_bytes
        from faceorg.exchange.tags.xmp_writing import with_names

        known = set(
            self._catalogue.column("SELECT name FROM file_names JOIN faces ON id = face WHERE photo = ?", photo)
        )
        known |= {region.name for region in regions}
        old = read_bytes(sidecar) if os.path.lexists(sidecar) else None
        new = with_names(old, regions, size, lambda name: tidy_name(name) in known)
        if new is None:
            self.unchanged += old is not None
            return
        _require_writable(sidecar, exists=old is not None)
        if not self._dry_run:
            with replacing(sidecar) as file:
                file.write(new)
        (self.created if old is None else self.updated).append(sidecar)


def _changed(path: Path, state: tuple[int, int]) -> str | None:
    """Why the faces that we know may not be in this file any more."""
    try:
        found = path.stat()
    except OSError as error:
        return f"the photo cannot be found: {error.strerror}"
    return None if (found.st_size, found.st_mtime_ns) == state else "the photo has changed since the last scan"


def _require_writable(sidecar: Path, *, exists: bool) -> None:
    """A link may lead anywhere, the original included."""
    if os.path.islink(sidecar):  # noqa: PTH114 (never raises)
        raise InputError("it is a link to another file")
    for path, noun in [(sidecar, "it")] * exists + [(sidecar.parent, "its folder")]:
        if not writable(path):
            raise InputError(f"{noun} is read-only")
