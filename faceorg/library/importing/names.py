"""Importing the names that other programs gave to faces.

- A face hears each name once (`file_names`), so reading a file again never repeats what the user has changed since.
- A face that the user has decided on stays as it is.
- An import is no correction: it costs nothing, and is not in the journal.
"""

from collections.abc import Iterator
from pathlib import Path

from faceorg.errors import InputError
from faceorg.exchange.tags.regions import Box, Region, pair_up
from faceorg.library.corrections.people import tidy_name
from faceorg.library.exporting.sidecars import Sidecars
from faceorg.library.importing.name_resolver import NameResolver
from faceorg.library.scanning.scan import Skipped
from faceorg.library.store.database import Catalogue
from faceorg.library.store.forgotten_boxes import blanks_in, nameless_in
from faceorg.library.store.paths import stored_path
from faceorg.library.store.thumbnails import Thumbnails
from faceorg.progress import Progress

_BATCH = 200  # files in a transaction
Lists = list[list[Region]]
"""A photo's named regions, upright, in a list for each source. The most trusted source is first."""


def import_names(catalogue: Catalogue, thumbnails: Thumbnails, progress: Progress) -> tuple[Skipped, ...]:
    """Read the files that are `unread`, and give those that cannot be. Such a sidecar is tried at every scan."""
    if not catalogue.value("SELECT 1 FROM files WHERE unread LIMIT 1"):
        return ()
    with catalogue.transaction():
        nothing = "photo IS NULL OR (xmp IS NULL AND sidecars IS NULL)"
        catalogue.run(f"UPDATE files SET unread = 0 WHERE unread AND ({nothing})")
    paths = catalogue.column("SELECT path FROM files WHERE unread ORDER BY path")
    if not paths:
        return ()
    work = _Import(catalogue, thumbnails)
    for start in range(0, len(paths), _BATCH):
        progress("Reading names", start, len(paths))
        work.batch(paths[start : start + _BATCH])
    return tuple(Skipped(path, reason) for path, reason in sorted(work.problems.items()))


class _Import:
    def __init__(self, catalogue: Catalogue, thumbnails: Thumbnails) -> None:
        from faceorg.exchange.tags.picasa import Picasa  # brings in lxml

        self._catalogue, self._thumbnails = catalogue, thumbnails
        self.problems: dict[Path, str] = {}
        self._sidecars, self._picasa = Sidecars(catalogue), Picasa(self._note)
        self._drawn: dict[Path, list[tuple[int, tuple[float, float, float, float]]]] = {}

    def batch(self, paths: list[bytes]) -> None:
        """Photos and sidecars are read outside the transaction, so that other writers get their turn."""
        sql = "SELECT path, photo, orientation, xmp, sidecars FROM files WHERE path = ? AND photo IS NOT NULL"
        rows = [row for path in paths for row in self._catalogue.rows(sql, path)]
        lists = [self._read(stored_path(path), *rest) for path, *rest in rows]
        with self._catalogue.transaction():
            namesakes = NameResolver(self._catalogue)
            for (key, photo, *_, sidecars), found in zip(rows, lists, strict=True):
                path = stored_path(key)
                for face, names in self._names_of_faces(path, photo, found).items():
                    namesakes.offer(face, names)
                if self._is_done(path, photo):
                    sql = "UPDATE files SET unread = 0 WHERE path = ? AND photo = ? AND sidecars IS ?"
                    self._catalogue.run(sql, key, photo, sidecars)
            namesakes.finish()
        while self._drawn:
            self._store_portraits(*self._drawn.popitem())

    def _note(self, path: Path, cause: str) -> None:
        self.problems[path] = f"its names were not imported, because {cause}"

    def _is_done(self, path: Path, photo: int) -> bool:
        if not self.problems:
            return True
        beside = [*self._sidecars.of(path, photo), *self._picasa.files(path.parent)]
        return self.problems.keys().isdisjoint(beside)

    def _read(self, path: Path, photo: int, orientation: int, xmp: bytes | None, sidecars: str | None) -> Lists:
        lists = []
        for found in self._sources(path, photo, xmp, beside=sidecars is not None):
            tidy = ((tidy_name(region.name), region.box.upright(orientation)) for region in found)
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
        """The most trusted name first. A region round no known face becomes one."""
        if not lists:
            return {}
        [size] = self._catalogue.rows("SELECT width, height FROM photos WHERE id = ?", photo)
        sql = "SELECT id, x, y, width, height FROM faces WHERE photo = ? AND dismissed < 2 ORDER BY id"
        faces = [(face, Box.of_pixels(box, *size)) for face, *box in self._catalogue.rows(sql, photo)]
        faces += [(face, Box.of_pixels(box, *size)) for face, box in blanks_in(self._catalogue, photo).items()]
        names: dict[int, list[str]] = {}
        for found in lists:
            # A name that is placed already is not placed again: some programs turn one of their two copies.
            placed = {name for given in names.values() for name in given}
            regions = list(dict.fromkeys(region for region in found if region.name not in placed))
            pairs = pair_up([region.box for region in regions], [box for _, box in faces])
            for index, region in enumerate(regions):
                face = faces[pairs[index]][0] if index in pairs else _repeated(region, faces, names)
                if face is None:
                    face = self._draw(path, photo, region.box.pixels(*size))
                    faces.append((face, region.box))
                names.setdefault(face, []).append(region.name)
        nameless = nameless_in(self._catalogue, photo)
        return {face: given for face, given in names.items() if face not in nameless}

    def _draw(self, path: Path, photo: int, box: tuple[float, float, float, float]) -> int:
        sql = "INSERT INTO faces (photo, x, y, width, height, drawn) VALUES (?, ?, ?, ?, ?, 1)"
        face = self._catalogue.run(sql, photo, *box)
        self._drawn.setdefault(path, []).append((face, box))
        return face

    def _store_portraits(self, path: Path, faces: list[tuple[int, tuple[float, float, float, float]]]) -> None:
        from faceorg.library.scanning.reading import portraits  # brings in Pillow

        try:
            jpegs = portraits(path, [box for _, box in faces])
        except Exception as error:  # one photo must never stop a scan
            self.problems[path] = f"its named faces have no thumbnails: {error}"
        else:
            self._thumbnails.store_faces(zip((face for face, _ in faces), jpegs, strict=False))


def _repeated(region: Region, faces: list[tuple[int, Box]], names: dict[int, list[str]]) -> int | None:
    """The face of a region that its list has twice, with the same name or with the same box."""
    for face, box in faces:
        if box.likeness(region.box) > (0 if region.name in names.get(face, []) else 0.7):
            return face
    return None
