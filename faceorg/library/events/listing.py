"""List a library's events, with their names and people. Nothing is stored, so events follow every correction."""

import calendar
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from faceorg.library.events.dividing import DAY, LONGEST, Shot, divide, main_folder
from faceorg.library.events.naming import dates_in_words, folder_title
from faceorg.library.records import Event, PersonId, PhotoId
from faceorg.library.store.events import EventRow
from faceorg.library.store.paths import stored_path
from faceorg.library.store.store import Store
from faceorg.photos.dates import DOUBTFUL_CLOCK, FILE_TIME, UPLOAD_TIME
from faceorg.photos.written_dates import Written

_NOT_DATES_TAKEN = (FILE_TIME, DOUBTFUL_CLOCK, UPLOAD_TIME)
_SEPARATOR = os.fsencode(os.sep)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")


@dataclass
class _Draft:
    shots: list[Shot]
    first: date
    last: date
    dates: str
    folder: str | None
    joined: list[Shot] = field(default_factory=list)
    """Photos that belong by their folder, and whose dates are too rough or too wrong to count."""


def events(store: Store) -> list[Event]:
    """Return the events, the oldest first."""
    with store.transaction(write=False):
        rows = store.events.dated_photos(_NOT_DATES_TAKEN)
        roots, people = {*map(stored_path, store.folders.all())}, store.events.people_by_photo()
    folders = _named_folders(rows, roots)
    exact: list[Shot] = []
    rough: dict[tuple[str, float, str], list[Shot]] = defaultdict(list)
    for photo, taken, precision, latitude, longitude, place, path in rows:
        folder = folders[_folder_of(path)]
        position = None if latitude is None or longitude is None else (latitude, longitude)
        if precision not in ("month", "year"):
            exact.append(Shot(photo, taken + (DAY / 2 if precision == "day" else 0), position, place, folder))
        elif folder:
            rough[folder, taken, precision].append(Shot(photo, taken, position, place, folder))
    exact.sort(key=lambda shot: shot.taken)
    drafts = _gather_by_folder([_draft(shots) for shots in divide(exact)], rough)
    per_folder = Counter(draft.folder for draft in drafts)
    return [_event(draft, people, alone=per_folder[draft.folder] == 1) for draft in drafts]


def _folder_of(path: bytes | None) -> bytes:
    return path[: path.rfind(_SEPARATOR) + 1] if path else b""


def _named_folders(rows: Sequence[EventRow], roots: set[Path]) -> dict[bytes, str | None]:
    """Map each folder to itself or the nearest one around it that is named after an occasion, if there is one."""
    chains: dict[bytes, list[str]] = {}
    times: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        if (folder := _folder_of(row.path)) not in chains:
            chain = [stored_path(folder), *stored_path(folder).parents]
            outermost = max((place for place, each in enumerate(chain) if each in roots), default=-1)
            chains[folder] = [str(each) for each in chain[: outermost + 1]]
        for each in chains[folder]:
            times[each].append(row.taken)
    named = {
        folder
        for folder, taken in times.items()
        if _title(folder) and _is_brief(taken) and not (len(taken) == len(rows) and Path(folder) in roots)
    }
    return {folder: next((each for each in chain if each in named), None) for folder, chain in chains.items()}


def _is_brief(times: Sequence[float]) -> bool:
    """Return whether these times, which are in order, could be of one event, allowing for a few wrong ones."""
    wrong = max(1, len(times) // 10) if len(times) > 3 else 0
    return any(times[start - wrong - 1] - times[start] <= LONGEST for start in range(wrong + 1))


def _title(folder: str) -> str | None:
    return folder_title(os.fsencode(Path(folder).name).decode("utf-8", "replace"))


def _date(taken: float) -> date:
    return Written(taken, "second").moment.date()


def _draft(shots: list[Shot]) -> _Draft:
    first, last = _date(shots[0].taken), _date(shots[-1].taken)
    return _Draft(shots, first, last, dates_in_words(first, last), main_folder(shots))


def _gather_by_folder(drafts: list[_Draft], rough: dict[tuple[str, float, str], list[Shot]]) -> list[_Draft]:
    """Put a lone photo with a wrong date, and photos with rough ones, in the largest event of their folder."""
    largest = {draft.folder: draft for draft in sorted(drafts, key=lambda draft: len(draft.shots)) if draft.folder}
    kept = []
    for draft in drafts:
        main = largest.get(draft.folder or "")
        if main and len(draft.shots) == 1 and len(main.shots) > 2:
            main.joined += draft.shots
        else:
            kept.append(draft)
    for (folder, taken, precision), shots in rough.items():
        first, main = _date(taken), largest.get(folder)
        month = 12 if precision == "year" else first.month
        last = date(first.year, month, calendar.monthrange(first.year, month)[1])
        if main and main.first <= last and first <= main.last:
            main.joined += shots
        else:
            dates = str(first.year) if precision == "year" else f"{first:%B} {first.year}"
            kept.append(_Draft(shots, first, last, dates, folder))
    return sorted(kept, key=lambda draft: draft.first)


def _event(draft: _Draft, people: dict[PhotoId, list[PersonId]], *, alone: bool) -> Event:
    photos = [shot.photo for shot in draft.shots + draft.joined]
    places = Counter(shot.place for shot in draft.shots if shot.place and shot.position)
    place = max(places, key=places.__getitem__, default=None)
    title = _title(draft.folder) if draft.folder else None
    name = title if title and alone and _YEAR.search(title) else ", ".join(filter(None, (title or place, draft.dates)))
    seen = Counter(person for photo in photos for person in people.get(photo, ()))
    return Event(name, photos, draft.first, draft.last, place, [person for person, _ in seen.most_common()])
