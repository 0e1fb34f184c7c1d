"""Work out photos' details again when their files, sidecars or copies have changed. No photo file is opened.

Each detail comes from the first of these that has it: a catalogue, an XMP sidecar (the last written first),
Takeout's JSON, Picasa's ini file, and the files' own tags. Keywords come from all of them.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from faceorg.errors import InputError
from faceorg.exchange.tags.picasa import Picasa
from faceorg.exchange.tags.xmp_details import details_in
from faceorg.library.importing.sidecars import Sidecars, read_sidecar, takeout_folder
from faceorg.library.records import Change, PhotoId
from faceorg.library.store.details import SourceRow
from faceorg.library.store.paths import stored_path
from faceorg.library.store.store import Store
from faceorg.photos.details import Details, combined
from faceorg.photos.place_names import place_at
from faceorg.photos.takeout import read_takeout


def add_catalogue_details(store: Store, details: Mapping[PhotoId, Details]) -> None:
    """Store what a catalogue says of photos, over what earlier imports said."""
    with store.transaction():
        earlier = {file.photo: file.catalogue for file in store.details.sources(details)}
        for photo, before in earlier.items():
            allowed = store.details.without_forgotten(photo, combined([details[photo], before]))
            store.photos.update([photo], catalogue_details=allowed.packed())
        DetailReader(store).update(details)


class DetailReader:
    """Read the details of many photos, listing each folder only once."""

    def __init__(self, store: Store) -> None:
        self._store, self._sidecars = store, Sidecars(store)
        self._takeout_in = lru_cache(64)(takeout_folder)
        self._picasa = Picasa(lambda *_: None)  # the import of names reports a damaged file
        self.unsettled: set[PhotoId] = set()
        """The photos with a sidecar that could not be read. They lose no detail meanwhile."""

    def update(self, photos: Iterable[int]) -> None:
        """Store these photos' details. Call inside a transaction."""
        copies = defaultdict(list)
        for file in self._store.details.sources(photos):
            copies[file.photo].append(file)
        changed = set()
        for photo, files in copies.items():
            sources = [files[0].catalogue, *self._beside(files), *(file.embedded for file in files)]
            details = self._store.details.without_forgotten(photo, combined(sources))
            place = details.position and place_at(details.position)
            if self._store.details.put(photo, details, *(place or (None, None))):
                changed.add(photo)
        if changed:
            self._store.announce(Change(edited_photos=frozenset(changed)))

    def _beside(self, files: list[SourceRow]) -> list[Details]:
        """Return the details in the sidecars of one photo's files, the most trusted first."""
        photo, xmp, takeouts, picasa = files[0].photo, list[tuple[float, Details]](), [], []
        for path in (stored_path(file.path) for file in files if file.sidecars is not None):
            if not (folder := self._takeout_in(path.parent)):
                xmp.append((0, self._as_before(photo)))
                continue
            picasa.append(self._picasa.details(path))
            for sidecar in self._sidecars.of(path, photo):
                try:
                    xmp.append((sidecar.stat().st_mtime, details_in(read_sidecar(self._store, sidecar, photo))))
                except (OSError, InputError):  # the import of names reports it
                    xmp.append((0, self._as_before(photo)))
            if name := folder.sidecar_of(path.name):
                try:
                    takeouts.append(read_takeout(path.with_name(name)).details)
                except (OSError, InputError):  # the import of dates reports it
                    takeouts.append(self._as_before(photo))
        return [details for _, details in sorted(xmp, key=lambda read: -read[0])] + takeouts + picasa

    def _as_before(self, photo: PhotoId) -> Details:
        """Return a photo's present details, to stand in for a sidecar that cannot be read."""
        self.unsettled.add(photo)
        return self._store.details.from_files(photo)
