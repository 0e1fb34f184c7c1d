"""Export names to XMP sidecars beside the photos."""

import os
from pathlib import Path

from faceorg.errors import FaceorgError, InputError, cause
from faceorg.exchange.tags.regions import Region
from faceorg.files import replacing
from faceorg.geometry import inverse, turned_size
from faceorg.library.importing.sidecars import Sidecars
from faceorg.library.lookup import tidy_name
from faceorg.library.records import Certainty, ExportReport, Skipped
from faceorg.library.store.files import FileRow
from faceorg.library.store.paths import stored_path, writable
from faceorg.library.store.store import Store
from faceorg.progress import Progress


def export_xmp(store: Store, progress: Progress, *, dry_run: bool, unconfirmed: bool) -> ExportReport:
    if not dry_run:
        store.require_writable()
    export = _Export(store, dry_run, Certainty.GUESSED if unconfirmed else Certainty.CONFIRMED)
    files = store.files.with_names(export.least)
    for done, file in enumerate(files):
        progress("Checking sidecars" if dry_run else "Writing sidecars", done, len(files))
        if file.photo:
            export.file(file, file.photo)
    left_out = store.faces.count_named_below(export.least)
    return ExportReport(tuple(export.created), tuple(export.updated), export.unchanged, left_out, tuple(export.skipped))


class _Export:
    def __init__(self, store: Store, dry_run: bool, least: Certainty) -> None:
        self._store, self._dry_run, self.least = store, dry_run, least
        self._sidecars = Sidecars(store)
        self.created: list[Path] = []
        self.updated: list[Path] = []
        self.skipped: list[Skipped] = []
        self.unchanged = 0

    def file(self, file: FileRow, photo: int) -> None:
        from faceorg.exchange.tags.xmp_writing import writable_name  # brings in lxml

        path, upright = stored_path(file.path), self._store.photos[photo].size
        if problem := _changed(path, (file.size, file.modified)):
            self.skipped.append(Skipped(path, problem))
            return
        faces: dict[int, Region] = {
            face.id: Region(writable_name(face.name), box.turned(inverse(file.orientation)))
            for face in self._store.faces.named_in(photo, self.least)
            if (box := face.box.to_fractions(*upright).clipped())
        }
        if not self._dry_run:
            self._remember(faces)
        size = turned_size(upright, file.orientation)
        for sidecar in self._sidecars.of(path, photo) or [path.with_name(path.name + ".xmp")]:
            try:
                self._write(sidecar, list(faces.values()), size, photo)
            except FaceorgError as error:
                why = cause(error.__cause__ or error)
                reason = str(error) if isinstance(error, InputError) else f"it cannot be written: {why}"
                self.skipped.append(Skipped(sidecar, reason))

    def _remember(self, faces: dict[int, Region]) -> None:
        """Note the names before they are written, so that reading a sidecar back never takes them for new ones."""
        with self._store.transaction():
            for face, region in faces.items():
                self._store.file_names.add(face, region.name)

    def _write(self, sidecar: Path, regions: list[Region], size: tuple[int, int], photo: int) -> None:
        from faceorg.exchange.tags.markup import read_bytes
        from faceorg.exchange.tags.xmp_writing import with_names

        known = self._store.file_names.of_faces(self._store.faces.in_photos([photo]))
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
    """Return why the known faces may not be in this file any more, or None if they are."""
    try:
        found = path.stat()
    except OSError as error:
        return f"the photo cannot be found: {cause(error)}"
    return None if (found.st_size, found.st_mtime_ns) == state else "the photo has changed since the last scan"


def _require_writable(sidecar: Path, *, exists: bool) -> None:
    """Refuse a read-only sidecar, and a link, which may lead anywhere: even to the original."""
    if os.path.islink(sidecar):  # noqa: PTH114 (never raises)
        raise InputError("it is a link to another file")
    for path, noun in [(sidecar, "it")] * exists + [(sidecar.parent, "its folder")]:
        if not writable(path):
            raise InputError(f"{noun} is read-only")
