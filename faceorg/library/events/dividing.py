"""Divide photos into events by gaps in time and place. The work is linear in the number of photos.

1. A position that its neighbours contradict is ignored.
2. Photos form *stops*: a stop ends at a long pause, at night, or where the next photo is far away.
3. *Home* is where the photos keep returning to. Each stop there is an event of its own.
4. Stops away from home on following days are one event, and so are stops that share a named folder.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from faceorg.library.records import PhotoId

Position = tuple[float, float]
"""Latitude and longitude, in degrees."""

HOUR, DAY = 3600, 86_400
LONGEST = 45 * DAY
"""No event lasts longer. Whoever stays longer lives there."""

_PAUSE, _PAUSE_AT_NIGHT, _DAWN = 8 * HOUR, 3 * HOUR, 4 * HOUR
_PAUSE_ON_TRIP = 64 * HOUR  # two days without a photo
_NEAR, _DAYS_DRIVE, _AIRLINER = 50, 400, 1000  # kilometres, and for the last, kilometres an hour
_EARTH, _DEGREE = 6371, 111.2  # kilometres


class Shot(NamedTuple):
    photo: PhotoId
    taken: float
    position: Position | None
    place: str | None
    folder: str | None
    """Its folder, if that is named after an occasion."""


class _Fix(NamedTuple):
    number: int
    """Its index among the shots."""
    taken: float
    position: Position


@dataclass
class _Stop:
    shots: list[Shot]
    position: Position | None
    folder: str | None
    at_home: bool = False

    @property
    def day(self) -> int:
        return _day(self.shots[0].taken)


def divide(shots: Sequence[Shot]) -> list[list[Shot]]:
    """Return the events among these shots, which must be in order of time."""
    stops = [_Stop(part, _middle(part), main_folder(part)) for part in _stops(_without_wrong_positions(shots))]
    hop = _DAYS_DRIVE if _mark_homes(stops) else _NEAR  # with no home to go by, a far place may be home
    events: list[list[Shot]] = []
    first = 0
    while first < len(stops):
        run = stops[first : _last_of_event(stops, first, hop) + 1]
        if run[-1].shots[-1].taken - run[0].shots[0].taken > LONGEST:
            events += [stop.shots for stop in run]
        else:
            events.append([shot for stop in run for shot in stop.shots])
        first += len(run)
    return events


def _middle(shots: Sequence[Shot]) -> Position | None:
    """Return a position at which one of these was taken, in the area that has the most of them."""
    areas = defaultdict(list)
    for shot in shots:
        if shot.position:
            areas[round(shot.position[0] * 10), round(shot.position[1] * 10)].append(shot.position)
    if not areas:
        return None
    busiest = max(areas.values(), key=len)
    return sorted(busiest)[len(busiest) // 2]


def main_folder(shots: Sequence[Shot]) -> str | None:
    """Return the named folder that has the most of these, if it has at least a third."""
    for folder, count in Counter(shot.folder for shot in shots if shot.folder).most_common(1):
        if 3 * count >= len(shots):
            return folder
    return None


def _without_wrong_positions(shots: Sequence[Shot]) -> list[Shot]:
    """Drop single leaps there and back first, so that they cast no doubt on the positions beside them."""
    kept = list(shots)
    fixes = [_Fix(number, shot.taken, shot.position) for number, shot in enumerate(shots) if shot.position]
    wrong = {
        fix.number
        for before, fix, after in zip(fixes, fixes[1:], fixes[2:], strict=False)
        if _far(before.position, fix.position, _NEAR)
        and _far(fix.position, after.position, _NEAR)
        and not _far(before.position, after.position, _NEAR)
        and max(fix.taken - before.taken, after.taken - fix.taken) < 1.5 * DAY
    }
    too_fast, borne_out = set(), set()
    for one, other in pairwise(fix for fix in fixes if fix.number not in wrong):
        pause = other.taken - one.taken
        if _far(one.position, other.position, _NEAR + _AIRLINER * pause / HOUR):
            too_fast |= {one.number, other.number}
        elif pause <= _PAUSE:
            borne_out |= {one.number, other.number}
    for number in wrong | (too_fast - borne_out):
        kept[number] = shots[number]._replace(position=None)
    return kept


def _stops(shots: Sequence[Shot]) -> Iterator[list[Shot]]:
    stop: list[Shot] = []
    position = None
    for shot in shots:
        if stop and (_ends_stop(stop, shot.taken) or _far(position, shot.position, _NEAR)):
            yield stop
            stop, position = [], None
        stop.append(shot)
        position = shot.position or position
    if stop:
        yield stop


def _ends_stop(stop: list[Shot], taken: float) -> bool:
    pause = taken - stop[-1].taken
    if _day(taken) == _day(stop[-1].taken):
        return pause > _PAUSE
    return pause > _PAUSE_AT_NIGHT or taken - stop[0].taken > DAY - _PAUSE


def _mark_homes(stops: Sequence[_Stop]) -> bool:
    """Mark the stops that are at home, and return whether any is. People move, so each year has its own homes."""
    towns = _Towns()
    located = [(stop, towns.at(stop.position), stop.day // 365) for stop in stops if stop.position]
    days: dict[int, dict[Position, list[int]]] = defaultdict(lambda: defaultdict(list))
    for stop, town, year in located:
        for each in (year - 1, year, year + 1):
            days[each][town].append(stop.day)
    homes = {year: _homes(visits) for year, visits in days.items()}
    for stop, town, year in located:
        stop.at_home = town in homes[year]
    return any(stop.at_home for stop in stops)


def _homes(days: dict[Position, list[int]]) -> set[Position]:
    """Return the town in which most time seems to be spent, unless that was on holidays, and any with four months."""
    gaps = {town: [later - earlier for earlier, later in pairwise(seen)] for town, seen in days.items()}
    spent = {town: sum(min(gap, 30) for gap in between) for town, between in gaps.items()}
    homes = {town for town in days if spent[town] >= 120}
    first = max(spent, key=spent.__getitem__)
    returns_soon = any(3 < gap <= 120 for gap in gaps[first])
    stays_long = sum(gap for gap in gaps[first] if gap <= 3) >= 18 * (1 + sum(gap > 3 for gap in gaps[first]))
    return homes | {first} if returns_soon or stays_long else homes


class _Towns:
    """Gives nearby positions one name, which is the first of them that was seen."""

    def __init__(self) -> None:
        self._by_latitude: dict[int, list[Position]] = defaultdict(list)

    def at(self, position: Position) -> Position:
        band = round(position[0])
        for each in (band, band - 1, band + 1):
            for town in self._by_latitude[each]:
                if not _far(town, position, _NEAR):
                    return town
        self._by_latitude[band].append(position)
        return position


def _last_of_event(stops: Sequence[_Stop], first: int, hop: float) -> int:
    """Return the last stop of the event that begins at `first`. Stops that say nothing join if it goes on after."""
    last, folder = first, stops[first].folder
    away = None if stops[first].at_home else stops[first].position
    for index in range(first + 1, len(stops)):
        stop = stops[index]
        if stop.shots[0].taken - stops[last].shots[-1].taken > _PAUSE_ON_TRIP:
            if not away or stop.shots[0].taken - stops[index - 1].shots[-1].taken > _PAUSE_ON_TRIP:
                break
            if stop.day - stops[last].day > 7:
                break
        travels_on = away and stop.position and not stop.at_home and not _far(away, stop.position, hop)
        if travels_on or (folder and stop.folder == folder):
            last, folder = index, stop.folder or folder
            away = None if stop.at_home else stop.position or away
        elif stop.position or (stop.folder and not away):
            break
    return last


def _day(taken: float) -> int:
    """Return the number of the day, counting the small hours with the evening before."""
    return int((taken - _DAWN) // DAY)


def _far(one: Position | None, other: Position | None, kilometres: float) -> bool:
    if not (one and other) or (abs(one[0] - other[0]) + abs(one[1] - other[1])) * _DEGREE <= kilometres:
        return False  # most pairs end here, without trigonometry
    return _distance(one, other) > kilometres


def _distance(one: Position, other: Position) -> float:
    """Return the kilometres between two positions, by the haversine formula."""
    north, east = math.radians(other[0] - one[0]), math.radians(other[1] - one[1])
    shrink = math.cos(math.radians(one[0])) * math.cos(math.radians(other[0]))
    return 2 * _EARTH * math.asin(min(1, math.sqrt(math.sin(north / 2) ** 2 + shrink * math.sin(east / 2) ** 2)))
