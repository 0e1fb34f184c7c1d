"""Import the names that other programs gave to faces.

- A name in a file is applied only the first time that it is read, so a rescan does not undo the user's corrections.
- A face that the user has decided on stays as it is.
- An import is not a correction: it costs nothing, and is not in the journal.
"""

from collections.abc import Iterator
from pathlib import Path

from faceorg.errors import InputError
from faceorg.exchange.tags.regions import Region, face_overlap, pair_up
from faceorg.geometry import Box
from faceorg.library.importing.name_resolver import NameResolver
from faceorg.library.importing.sidecars import Sidecars
from faceorg.library.lookup import tidy_name
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Change, FaceId, Skipped, Stage
from faceorg.library.store.faces import Dismissed
from faceorg.library.store.files import FileRow
from faceorg.library.store.paths import stored_path
from faceorg.library.thumbnails import remake
from faceorg.progress import Progress

_BATCH = 200  # files in a transaction
Lists = list[list[Region]]
"""A photo's named regions, upright, in a list for each source. The most trusted source is first."""


def import_names(library: OpenLibrary, progress: Progress) -> tuple[Skipped, ...]:
    """Read the names of the unread files, and return what could not be read. That is tried again at every scan."""
    store = library.store
    if not store.files.any_unread():
        return ()
    with store.transaction():
        store.files.mark_read_if_nameless()
    if not (paths := store.files.unread()):
        return ()
    work = _Import(library)
    for start in range(0, len(paths), _BATCH):
        progress(Stage.READING_NAMES, start, len(paths))
        work.batch(paths[start : start + _BATCH])
    return tuple(Skipped(path, reason) for path, reason in sorted(work.problems.items()))


class _Import:
    def __init__(self, library: OpenLibrary) -> None:
        from faceorg.exchange.tags.picasa import Picasa  # brings in lxml

        self._store, self._thumbnails = library.store, library.thumbnails
        self.problems: dict[Path, str] = {}
        self._sidecars, self._picasa = Sidecars(library.store), Picasa(self._note)
        self._drawn: dict[tuple[Path, int], list[FaceId]] = {}

    def batch(self, paths: list[bytes]) -> None:
        """Import the names of some files. They are read outside the transaction, so that other writers get a turn."""
        files = [(file, file.photo) for file in map(self._store.files.get, paths) if file and file.photo]
        lists = [self._read(file, photo) for file, photo in files]
        with self._store.transaction():
            resolver = NameResolver(self._store)
            for (file, photo), found in zip(files, lists, strict=True):
                path = stored_path(file.path)
                for face, names in self._names_of_faces(path, photo, found).items():
                    resolver.offer(face, names)
                if self._is_done(path, photo):
                    self._store.files.mark_read(file)
            resolver.finish()
        while self._drawn:
            (path, drawn_in), faces = self._drawn.popitem()
            if not remake(self._store, self._thumbnails, drawn_in, faces):
                self.problems[path] = "its named faces have no thumbnails, because it could not be read again"
            self._store.announce(Change(frozenset(faces), boxes=frozenset(faces)))

    def _note(self, path: Path, cause: str) -> None:
        self.problems[path] = f"its names were not imported, because {cause}"

    def _is_done(self, path: Path, photo: int) -> bool:
        if not self.problems:
            return True
        beside = [*self._sidecars.of(path, photo), *self._picasa.files(path.parent)]
        return self.problems.keys().isdisjoint(beside)

    def _read(self, file: FileRow, photo: int) -> Lists:
        lists, xmp = [], self._store.files.xmp(file.path)
        for found in self._sources(stored_path(file.path), photo, xmp, beside=file.sidecars is not None):
            tidy = ((tidy_name(region.name), region.box.turned(file.orientation)) for region in found)
            lists.append([Region(name, box) for name, box in tidy if name])
        return [found for found in lists if found]

    def _sources(self, path: Path, photo: int, xmp: bytes | None, *, beside: bool) -> Iterator[list[Region]]:
        from faceorg.exchange.tags.markup import read_bytes
        from faceorg.exchange.tags.xmp import read_regions

        packets = [(sidecar, None) for sidecar in self._sidecars.of(path, photo)] if beside else []
        for source, packet in [*packets, *((path, packet) for packet in (xmp or b"").split(b"\0"))]:
            try:
                data = read_bytes(source) if packet is None else packet
                yield from read_regions(data) if data.strip() else []
            except InputError as error:
                self._note(source, str(error) if packet is None else f"of its embedded XMP: {error}")
        if beside:
            yield self._picasa.regions(path)

    def _names_of_faces(self, path: Path, photo: int, lists: Lists) -> dict[int, list[str]]:
        """Return each face's names, the most trusted first. A region round no known face becomes a new face."""
        if not lists:
            return {}
        size = self._store.photos[photo].size
        boxes = {row.id: row.box for row in self._store.faces.in_photo(photo) if row.dismissed != Dismissed.UNDRAWN}
        boxes |= self._store.faces.forgotten_boxes(photo)
        faces: list[tuple[int, Box]] = [(face, box.to_fractions(*size)) for face, box in boxes.items() if box]
        names: dict[int, list[str]] = {}
        for found in lists:
            # A name that is placed already is not placed again: some programs turn one of their two copies.
            placed = {name for given in names.values() for name in given}
            regions = list(dict.fromkeys(region for region in found if region.name not in placed))
            pairs = pair_up([region.box for region in regions], [box for _, box in faces])
            for index, region in enumerate(regions):
                face = faces[pairs[index]][0] if index in pairs else _repeated(region, faces, names)
                if face is None:
                    face = self._draw(path, photo, region.box.to_pixels(*size))
                    faces.append((face, region.box))
                names.setdefault(face, []).append(region.name)
        blocked = self._store.file_names.blocked_in(photo)
        return {face: given for face, given in names.items() if face not in blocked}

    def _draw(self, path: Path, photo: int, box: Box) -> int:
        face = self._store.faces.add(photo, box, drawn=True)
        self._drawn.setdefault((path, photo), []).append(face)
        return face


def _repeated(region: Region, faces: list[tuple[int, Box]], names: dict[int, list[str]]) -> int | None:
    """Return the face of a region that its list has twice, with the same name or with the same box."""
    for face, box in faces:
        if face_overlap(box, region.box) > (0 if region.name in names.get(face, []) else 0.7):
            return face
    return None
