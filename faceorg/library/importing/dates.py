"""Work out photos' dates again when their files, sidecars or copies have changed. No photo file is opened."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from faceorg.errors import InputError, cause
from faceorg.exchange.tags.xmp import EXIF, PHOTOSHOP, value_of
from faceorg.library.importing.details import DetailReader
from faceorg.library.importing.sidecars import Sidecars, read_sidecar, takeout_folder
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Change, PhotoId, Skipped, Stage
from faceorg.library.store.dates import DatingRow
from faceorg.library.store.paths import stored_path
from faceorg.library.store.store import Store
from faceorg.photos.dates import CATALOGUE, SIDECAR, TAKEOUT, XMP, Date, Evidence, best_date
from faceorg.photos.takeout import Takeout, read_takeout
from faceorg.progress import Progress

_BATCH = 500  # photos in one transaction
_XMP_DATES = {
    "xmp original": EXIF + "DateTimeOriginal",
    "xmp created": PHOTOSHOP + "DateCreated",
    "xmp digitized": "{http://ns.adobe.com/xap/1.0/}CreateDate",
}


def update_dates(library: OpenLibrary, progress: Progress) -> tuple[Skipped, ...]:
    """Work out the dates, and with them the details, of the photos that need it.

    Return the Takeout sidecars that cannot be read, which each scan tries again.
    """
    store = library.store
    photos, dating, details = store.dates.photos_needing_dating(), Dating(store), DetailReader(store)
    for start in range(0, len(photos), _BATCH):
        progress(Stage.READING_DATES, start, len(photos))
        batch = photos[start : start + _BATCH]
        with store.transaction():
            dating.update(batch)
            details.update(batch)
            store.dates.mark_dated(set(batch) - dating.unsettled - details.unsettled)
    return tuple(Skipped(path, reason) for path, reason in sorted(dating.problems.items()))


def set_catalogue_dates(store: Store, dates: Mapping[PhotoId, float | None]) -> set[PhotoId]:
    """Store the dates that another program's catalogue gives. Return the photos whose date that has changed."""
    with store.transaction():
        for photo, taken in dates.items():
            store.photos.update([photo], catalogue_taken=taken)
        return Dating(store).update(dates)


class Dating:
    """Date photos, listing each folder only once for a run of them."""

    def __init__(self, store: Store) -> None:
        self._store, self._sidecars = store, Sidecars(store)
        self._roots = sorted((stored_path(path).parts for path in store.folders.all()), key=len)
        self._takeout_in = lru_cache(64)(takeout_folder)
        self.problems: dict[Path, str] = {}
        self.unsettled: set[PhotoId] = set()
        """The photos with a file or a sidecar that could not be read."""

    def update(self, photos: Iterable[int]) -> set[PhotoId]:
        """Store these photos' dates, and return those that changed. Call inside a transaction."""
        copies = defaultdict(list)
        for file in self._store.dates.files_of(photos):
            copies[file.photo].append(file)
        changed = set()
        for photo, files in copies.items():
            if (date := self.date_of(files)) and self._store.dates.put(photo, *date):
                changed.add(photo)
        if changed:
            self._store.announce(Change(photos=frozenset(changed)))
        return changed

    def date_of(self, files: list[DatingRow]) -> Date | None:
        """Return the best date of one photo's files, or None if a file that is out of reach may have a better one."""
        evidence, sidecars, is_complete = Evidence(catalogue=files[0].catalogue_taken), [], True
        for file in files:
            path = stored_path(file.path)
            evidence.tags.append(json.loads(file.tagged_dates or "{}"))
            evidence.paths.append(self._below_root(path))
            evidence.file_times.append(file.modified / 1e9)
            is_complete &= file.tagged_dates is not None
            if file.sidecars is None:
                continue
            if folder := self._takeout_in(path.parent):
                sidecars += self._sidecars.of(path, file.photo)
                if name := folder.sidecar_of(path.name):
                    self._add_takeout(evidence.takeouts, path.with_name(name), file.photo)
                elif name := folder.sidecar_of(path.name, any_ending=True):
                    self._add_takeout(evidence.likely_takeouts, path.with_name(name), file.photo)
            else:
                is_complete = False
        written = (_read_xmp(self._store, sidecar, files[0].photo) for sidecar in sidecars)
        evidence.sidecars = [tags for _, tags in sorted(written, key=lambda read: -read[0])]
        date = best_date(evidence)
        if is_complete:
            return date
        self.unsettled.add(files[0].photo)
        return date if date and date.source in (CATALOGUE, SIDECAR, XMP, TAKEOUT) else None

    def _add_takeout(self, takeouts: list[Takeout], sidecar: Path, photo: PhotoId) -> None:
        try:
            takeouts.append(read_takeout(sidecar))
        except (OSError, InputError) as error:
            self.problems[sidecar] = f"it cannot be read: {cause(error)}" if isinstance(error, OSError) else str(error)
            self.unsettled.add(photo)

    def _below_root(self, path: Path) -> tuple[str, ...]:
        """Return the names in a path, from that of the outermost scanned folder on."""
        parts = path.parts
        return next((parts[len(root) - 1 :] for root in self._roots if parts[: len(root)] == root), parts[-1:])


def _read_xmp(store: Store, sidecar: Path, photo: int) -> tuple[float, dict[str, str]]:
    """Return when a sidecar was written, and its date tags. The import of names reports one that cannot be read."""
    with suppress(OSError, InputError):
        root = read_sidecar(store, sidecar, photo)
        tags = {key: date for key, tag in _XMP_DATES.items() if (date := value_of(root, tag))}
        return sidecar.stat().st_mtime, tags
    return 0, {}
