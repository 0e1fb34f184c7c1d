"""Give the photos of a catalogue, once they are scanned, its names, dates and details.

- Only what the catalogue's user confirmed can be confirmed here. The program's guesses become questions.
- Names take the same path as those in files, so a second import changes nothing and undoes no correction.
"""

import json
import math
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from faceorg.exchange.catalogues.edits import faces_after_edit
from faceorg.exchange.catalogues.records import CatalogueFace, CataloguePhoto
from faceorg.exchange.tags.regions import Region, pair_up
from faceorg.geometry import Box, compose, inverse, turned_size
from faceorg.library.importing import hints
from faceorg.library.importing.dates import set_catalogue_dates
from faceorg.library.importing.details import add_catalogue_details
from faceorg.library.importing.names import PhotoRegions, Result, import_regions
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Change, FaceId, PhotoId, Skipped
from faceorg.library.store.files import FileRow
from faceorg.library.store.store import Store
from faceorg.photos.dates import CATALOGUE, tagged_time
from faceorg.photos.details import combined
from faceorg.text import caseless

_BATCH = 200  # hints in a transaction
_EARLIEST = -5_364_662_400  # the year 1800
_WIDEST_ZONE = 14 * 3600
_YEAR = 366 * 86_400

Scanned = list[tuple[CataloguePhoto, FileRow, PhotoId]]


@dataclass
class Applied:
    """What the library has of a catalogue's names and dates, whether from this import or an earlier one."""

    names: set[tuple[int, str]] = field(default_factory=set)  # (face, name)
    questions: set[tuple[int, str]] = field(default_factory=set)  # (photo, name)
    dates: int = 0
    skipped: list[Skipped] = field(default_factory=list)


class _Mark(NamedTuple):
    """A catalogue's face, and where it lies in the library's photo."""

    photo: PhotoId
    named: CatalogueFace
    face: FaceId | None
    """The face that it most likely means."""
    region: Region | None
    """Its region on the upright file, if it may confirm a name."""


def apply_catalogue(library: OpenLibrary, scanned: Scanned) -> Applied:
    store, applied = library.store, Applied()
    marks = [list(_marks(store, *one)) for one in scanned if one[0].faces]
    regions = [(same[0].photo, [mark.region for mark in same if mark.region]) for same in marks]
    outcomes = import_regions(library, [PhotoRegions(photo, found, upright=True) for photo, found in regions if found])
    paths = {photo: entry.path for entry, _, photo in scanned}
    placed = {(outcome.photo, outcome.name) for outcome in outcomes if outcome.result != Result.NOT_PLACED}
    for outcome in outcomes:
        if outcome.result == Result.DOUBTED:
            applied.questions.add((outcome.photo, outcome.name))
        elif outcome.face and store.faces.get(outcome.face):
            applied.names.add((outcome.face, outcome.name))
        elif (outcome.photo, outcome.name) not in placed:
            applied.skipped.append(_unplaced(paths[PhotoId(outcome.photo)], outcome.name))
    every = [mark for same in marks for mark in same]
    forgotten = {mark.named.person for mark in every if mark.face and not store.faces.get(mark.face)}
    _note_hints(store, [mark for mark in every if mark.named.person not in forgotten], applied)
    _set_dates(store, scanned, applied)
    _set_details(store, scanned, {caseless(person.name) for person in forgotten})
    return applied


def _set_details(store: Store, scanned: Scanned, forgotten: set[str]) -> None:
    """Set the catalogue's details, without the `forgotten` names. A photo is hidden only if all its copies are."""
    copies: dict[PhotoId, list[CataloguePhoto]] = {}
    for entry, _, photo in scanned:
        keywords = tuple(word for word in entry.details.keywords if caseless(word) not in forgotten)
        copies.setdefault(photo, []).append(replace(entry, details=entry.details._replace(keywords=keywords)))
    hidden = frozenset(photo for photo, entries in copies.items() if all(entry.hidden for entry in entries))
    with store.transaction():
        add_catalogue_details(store, {photo: combined(one.details for one in copies[photo]) for photo in copies})
        store.details.hide_once(hidden)
        store.announce(Change(edited_photos=hidden))


def _note_hints(store: Store, marks: list[_Mark], applied: Applied) -> None:
    """Keep the names that confirm nothing."""
    wanted = [mark for mark in marks if not mark.region]
    for start in range(0, len(wanted), _BATCH):
        with store.transaction():
            for photo, named, face, _ in wanted[start : start + _BATCH]:
                applied.questions.add((photo, named.person.name))
                if named.confirmed and not named.box:
                    hints.note_names(store, photo, [named.person.name])
                else:
                    hints.note_doubtful(store, photo, named.person.name, face)


def _marks(store: Store, entry: CataloguePhoto, file: FileRow, photo: PhotoId) -> Iterator[_Mark]:
    row = store.photos[photo]
    size = turned_size(row.size, row.turn)
    # Dismissed and forgotten faces count too, or their names would move to a neighbour.
    known = {face.id: face.box for face in store.faces.in_photo(photo)} | store.faces.forgotten_boxes(photo)
    found = {face: box.to_fractions(*row.size).turned(inverse(row.turn)) for face, box in known.items() if box}
    turn = compose(inverse(entry.orientation), file.orientation) if entry.orientation else 1
    boxes = {named: named.box.turned(turn) for named in entry.faces if named.box}
    stated = entry.size and turned_size(entry.size, turn)
    places, certain = _places(boxes, found, stated, size, edited=entry.edited)
    for named in entry.faces:
        person, region = named.person, None
        if named.confirmed and named in certain:
            region = Region(person.name, found[places[named]], contact=person.key, size=size)
        elif named.confirmed and named in boxes and not entry.edited:
            region = Region(person.name, boxes[named], contact=person.key, size=stated)
        yield _Mark(photo, named, places.get(named), region)


def _places(
    boxes: Mapping[CatalogueFace, Box],
    found: Mapping[FaceId, Box],
    stated: tuple[int, int] | None,
    size: tuple[int, int],
    *,
    edited: bool,
) -> tuple[dict[CatalogueFace, FaceId], set[CatalogueFace]]:
    """Return the likeliest face for each box, and those boxes of an edited photo that can mean no other."""
    named, faces = list(boxes), list(found)
    if edited and stated:
        pairs, certain = faces_after_edit(list(boxes.values()), stated, list(found.values()), size)
    else:
        pairs, certain = pair_up(list(boxes.values()), list(found.values())), set()
    return {named[one]: faces[other] for one, other in pairs.items()}, {named[one] for one in certain}


def _unplaced(path: Path, name: str) -> Skipped:
    return Skipped(path, f"the name {name} was not imported, because its box fits no face in the photo as it is now")


def _set_dates(store: Store, scanned: Scanned, applied: Applied) -> None:
    """Set the catalogue's dates. Of two for copies of one photo, the one further from its own is the correction."""
    offered: dict[PhotoId, list[float]] = {}
    files = store.dates.files_of(photo for entry, _, photo in scanned if entry.taken is not None)
    own = {file.photo: tagged_time(json.loads(file.tagged_dates or "{}")) for file in files}
    for entry, _, photo in scanned:
        if entry.taken is None:
            continue
        if not _EARLIEST < entry.taken < time.time() + _YEAR:
            applied.skipped.append(Skipped(entry.path, "its date in the catalogue is impossible, and was not imported"))
        elif entry.zone_known or abs(entry.taken - (own.get(photo) or math.inf)) > _WIDEST_ZONE:
            offered.setdefault(photo, []).append(entry.taken)
    set_catalogue_dates(store, {photo: _furthest(dates, own.get(photo)) for photo, dates in offered.items()})
    applied.dates = sum(photo.date_source == CATALOGUE for photo in store.photos.records(list(offered)))


def _furthest(dates: list[float], own: float | None) -> float:
    return min(dates) if own is None else max(dates, key=lambda date: abs(date - own))
