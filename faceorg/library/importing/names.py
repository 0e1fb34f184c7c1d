"""Import the names that other programs gave to faces.

- A region is evidence. It confirms a name only once it has been checked against the photo; else it raises a question.
- A name in a file is applied only the first time that it is read, so a rescan does not undo the user's corrections.
- A face that the user has decided on stays as it is.
- An import is not a correction: it costs nothing, and is not in the journal.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from enum import StrEnum
from functools import cache, partial
from itertools import combinations
from typing import NamedTuple

from faceorg.arrays import Floats, unit
from faceorg.exchange.tags.regions import Region, face_overlap
from faceorg.geometry import Box, compose
from faceorg.library.importing import hints, origins
from faceorg.library.importing.name_resolver import SOMEONE_ELSE, NameResolver
from faceorg.library.importing.name_sources import NameReader, sources_of
from faceorg.library.importing.placement import Match, Placed, Placement, Source
from faceorg.library.importing.recognition import Recognition
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Change, FaceId, Skipped, Stage
from faceorg.library.store.faces import Dismissed
from faceorg.library.store.files import FileRow
from faceorg.library.store.paths import stored_path
from faceorg.library.store.store import Store
from faceorg.library.thumbnails import remake
from faceorg.progress import Progress

_BATCH = 200  # photos in a transaction
_SAME_PLACE = 0.4  # the overlap of a region with the face that it named in a photo that is gone


class PhotoRegions(NamedTuple):
    """The named regions that a catalogue has for a photo."""

    photo: int
    regions: Sequence[Region]
    upright: bool = False
    """The boxes and sizes are of the image after its file's orientation, and not of the stored image."""
    guessed: bool = False
    """The catalogue only guessed the names, so they become questions."""


class Result(StrEnum):
    CONFIRMED = "confirmed"
    KNOWN = "known"
    """The name was read before, or the user has decided on the face."""
    DOUBTED = "doubted"
    NOT_PLACED = "not placed"


class Outcome(NamedTuple):
    photo: int
    name: str
    result: Result
    face: int | None


def import_names(library: OpenLibrary, progress: Progress) -> tuple[Skipped, ...]:
    """Import the names of the unread files, and return what could not be read or placed.

    What could not be read is tried again at every scan.
    """
    store = library.store
    if not store.files.any_unread():
        return ()
    with store.transaction():
        store.files.mark_read_if_nameless()
    if not (paths := store.files.unread()):
        return ()
    reader = NameReader(library)
    files: dict[int, list[tuple[FileRow, list[str]]]] = {}
    sources: dict[int, list[Source]] = {}
    for done, file in enumerate(sorted(filter(None, map(store.files.get, paths)), key=lambda file: file.companion)):
        if done % _BATCH == 0:
            progress(Stage.READING_NAMES, done, 2 * len(paths))
        if file.photo:
            found, bare = reader.read(file, file.photo)
            sources.setdefault(file.photo, []).extend(found)
            files.setdefault(file.photo, []).append((file, bare))
    work, photos = _Import(library, sources), list(files)

    def finish(photo: int) -> None:
        for file, bare in files[photo]:
            if (now := store.files.get(file.path)) and now.photo == photo:
                hints.note_names(store, photo, bare, file.path)
            if reader.is_whole(file):
                store.files.mark_read(file)

    for start in range(0, len(photos), _BATCH):
        progress(Stage.READING_NAMES, len(photos) + start, 2 * len(photos))
        work.batch(photos[start : start + _BATCH], finish)
    problems, lost = dict(reader.problems), dict[int, list[str]]()
    for outcome in work.outcomes:
        if outcome.result is Result.NOT_PLACED:
            lost.setdefault(outcome.photo, []).append(f"“{outcome.name}”")
    reasons = dict.fromkeys(work.without_thumbnails, "its named faces have no thumbnails: it could not be read again")
    for photo, names in lost.items():
        reasons[photo] = f"no face fits the region of {', '.join(names)}: the photo may have been edited or replaced"
    for photo, reason in reasons.items():
        problems.setdefault(stored_path(files[photo][0][0].path), reason)
    return tuple(Skipped(path, reason) for path, reason in sorted(problems.items()))


def import_regions(library: OpenLibrary, found: Iterable[PhotoRegions]) -> list[Outcome]:
    """Check and import a catalogue's regions, and return what became of each. Call this outside a transaction."""
    sources: dict[int, list[Source]] = {}
    for photo, regions, upright, guessed in sorted(found, key=lambda one: one.guessed):
        row = library.store.photos[photo]
        orientation = next((file.orientation for file in library.store.files.of_photos([photo])), 1)
        turns = [compose(orientation, row.turn), row.turn][:: -1 if upright else 1]
        made = sources_of(library, photo, regions, *turns)
        sources.setdefault(photo, []).extend(replace(source, guessed=guessed) for source in made)
    work, photos = _Import(library, sources), list(sources)
    for start in range(0, len(photos), _BATCH):
        work.batch(photos[start : start + _BATCH])
    return work.outcomes


class _Faces:
    """What the library knows of a photo's faces. Forgotten faces are among the boxes."""

    def __init__(self, store: Store, photo: int) -> None:
        self.size = store.photos[photo].size
        rows = [row for row in store.faces.in_photo(photo) if row.dismissed != Dismissed.UNDRAWN]
        self.boxes: dict[int, Box] = {row.id: row.box for row in rows if row.box}
        self.boxes.update(store.faces.forgotten_boxes(photo).items())
        self.vectors: dict[int, Floats] = {
            face: unit(one.vector) for face, one in store.embeddings.in_photo(photo).items()
        }
        self.names = {face: store.file_names.of_face(face).keys() for face in self.boxes}
        self.blocked: set[int] = {*store.file_names.blocked_in(photo)}
        self.taken = self.blocked | {row.id for row in rows if row.dismissed or self.names.get(row.id)}


class _Matches:
    """Remember what was judged of each person and face."""

    def __init__(self, judge: Callable[[Region, int], Match]) -> None:
        self._judge = judge
        self._judged: dict[tuple[str, str, int], Match] = {}

    def __call__(self, region: Region, face: int) -> Match:
        if (key := (region.name, region.contact, face)) not in self._judged:
            self._judged[key] = self._judge(region, face)
        return self._judged[key]


class _Import:
    def __init__(self, library: OpenLibrary, sources: Mapping[int, list[Source]]) -> None:
        self._store, self._thumbnails, self._sources = library.store, library.thumbnails, sources
        self._library = library
        self.outcomes: list[Outcome] = []
        self.without_thumbnails: list[int] = []
        self._drawn: dict[int, list[FaceId]] = {}
        self._in_missing_photos = cache(library.store.file_names.in_missing_photos)
        self._recognition = Recognition(library.store)
        for photo, lists in sources.items():
            if lists and self._store.photos.get(photo):
                self._claim(_Faces(self._store, photo), lists)
        self._recognition.prepare()

    def batch(self, photos: list[int], finish: Callable[[int], None] = lambda _: None) -> None:
        """Import the names of some photos in one transaction, in which `finish` is called for each."""
        with self._store.transaction():
            resolver = NameResolver(self._store)
            for photo in filter(self._store.photos.get, photos):
                if self._sources[photo]:
                    self._import(photo, resolver)
                finish(photo)
            resolver.finish()
        while self._drawn:
            photo, faces = self._drawn.popitem()
            if not remake(self._store, self._thumbnails, photo, faces):
                self.without_thumbnails.append(photo)
            self._store.announce(Change(frozenset(faces), boxes=frozenset(faces)))

    def _claim(self, faces: _Faces, lists: list[Source]) -> None:
        for source in lists:
            for region in source.regions:
                self._recognition.expect(region)
            for one in Placement(source, faces.size, faces.boxes, faces.taken, lambda *_: Match.UNKNOWN).placed():
                if one.sure and one.face in faces.vectors and one.region.name not in faces.names[one.face]:
                    self._recognition.claim(one.region, one.face, faces.vectors[one.face])

    def _match(self, faces: _Faces, source: Source, region: Region, face: int) -> Match:
        if region.name in faces.names.get(face, ()):
            return Match.RECOGNISED
        if face not in faces.vectors:
            return Match.UNKNOWN
        return self._recognition.match(region, face, faces.vectors, source.regions)

    def _import(self, photo: int, resolver: NameResolver) -> None:
        faces = _Faces(self._store, photo)
        named: dict[int, list[Region]] = {}
        doubted: list[Placed] = []
        for source in self._sources[photo]:
            match = _Matches(partial(self._match, faces, source))
            earlier = {region.name for regions in named.values() for region in regions}
            placed = Placement(source, faces.size, dict(faces.boxes), faces.taken | named.keys(), match).placed()
            is_vouched_for = source.verified or bool(named) or any(one.sure for one in placed)
            for one in placed:
                face = one.face if one.sure else None
                if one.region.name in earlier and face not in named:
                    continue  # some programs turn one of their two copies
                if one.box and (
                    is_vouched_for or not self._is_ghost(photo, one.region, one.box.to_fractions(*faces.size))
                ):
                    face = self._draw(photo, faces, one.box)
                if face is None:
                    doubted.append(one)
                else:
                    named.setdefault(face, []).append(one.region)
        for face in self._unlike_twins(faces, named, resolver):
            doubted.append(Placed(named.pop(face)[0], face))
        for face, regions in named.items():
            self._name(photo, face, regions, resolver, blocked=face in faces.blocked)
        settled = {region.name for regions in named.values() for region in regions}
        asked = {one.region.name for one in doubted if one.face}
        for name, face in dict.fromkeys((one.region.name, one.face) for one in doubted):
            if face and not any(region.name == name for region in named.get(face, [])):
                self._doubt(photo, faces, name, face)
            elif name not in settled | asked and not faces.blocked:
                self.outcomes.append(Outcome(photo, name, Result.NOT_PLACED, None))

    def _name(self, photo: int, face: int, regions: list[Region], resolver: NameResolver, *, blocked: bool) -> None:
        name, contact = regions[0].name, _contact(regions)
        apart, names = self._recognition.has_namesake(name, contact), [region.name for region in regions]
        given = not blocked and resolver.offer(face, names, contact, has_namesake=apart)
        self.outcomes.append(Outcome(photo, name, Result.CONFIRMED if given else Result.KNOWN, face))

    def _doubt(self, photo: int, faces: _Faces, name: str, face: int) -> None:
        is_known = name in faces.names.get(face, ()) or face in faces.blocked
        if not is_known:
            hints.note_doubtful(self._store, photo, name, face)
        self.outcomes.append(Outcome(photo, name, Result.KNOWN if is_known else Result.DOUBTED, face))

    def _unlike_twins(self, faces: _Faces, named: dict[int, list[Region]], resolver: NameResolver) -> list[int]:
        """Return the faces that would become one person although they are plainly two, and neither is recognised."""
        twins: dict[tuple[str, str], list[int]] = {}
        for face in sorted(named.keys() & faces.vectors.keys()):
            twins.setdefault((named[face][0].name, _contact(named[face])), []).append(face)
        doubtful = []
        for (name, _), alike in twins.items():
            cosines = (faces.vectors[one] @ faces.vectors[other] for one, other in combinations(alike, 2))
            if any(cosine < SOMEONE_ELSE for cosine in cosines) and len(resolver.people_for(name)) < 2:
                alone = Source([], 1, 1)
                known = [face for face in alike if self._match(faces, alone, named[face][0], face) is Match.RECOGNISED]
                doubtful += [face for face in alike if [face] != known]
        return doubtful

    def _is_ghost(self, photo: int, region: Region, box: Box) -> bool:
        """Return whether a region lies on nothing at all, or named a face there in a photo that has since gone."""
        is_left_behind = any(face_overlap(box, old) >= _SAME_PLACE for old in self._in_missing_photos(region.name))
        return is_left_behind or origins.is_blank(self._library, photo, box)

    def _draw(self, photo: int, faces: _Faces, box: Box) -> int:
        """Return a new face with this box, or the one that was just made for the same box."""
        for face in self._drawn.get(photo, []):
            if face_overlap(faces.boxes[face], box) > 0.7:
                return face
        face = self._store.faces.add(photo, box, drawn=True)
        faces.boxes[face] = box
        self._drawn.setdefault(photo, []).append(face)
        return face


def _contact(regions: list[Region]) -> str:
    """Return the contact of a face's first name, from whichever source states one."""
    return next((region.contact for region in regions if region.contact and region.name == regions[0].name), "")
