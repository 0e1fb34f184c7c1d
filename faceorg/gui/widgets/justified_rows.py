"""The geometry of a grid of whole photos: rows that fill the width, under headings.

A *section*, such as a month, has a heading and starts a new row. A *group*, such as a day, has a smaller heading.
Groups of one section share a row if each fits in it whole. Only the rows are stored, and a photo's place is worked
out when it is asked for, so laying out 100,000 photos takes a few milliseconds.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPoint, QRect

MARGIN = 4
_GAP = 4
_GROUP_GAP = 14  # added between two groups in one row
_SECTION_HEADING = 44
_GROUP_HEADING = 28
_ASPECTS = (0.4, 4.0)  # a narrower or wider photo is shown whole inside a tile of this shape
_NEARLY_FULL = 0.85  # the last row of a group is stretched if it has this share of the width


class Heading(NamedTuple):
    area: QRect
    photos: range
    is_section: bool


class JustifiedRows:
    """Photos are known by their position. `sections` and `groups` give each a key, or are None for no such headings."""

    def __init__(
        self,
        aspects: NDArray[Any],
        width: int,
        height: int,
        sections: NDArray[Any] | None = None,
        groups: NDArray[Any] | None = None,
    ) -> None:
        count, self._room = len(aspects), max(width - 2 * MARGIN, 1)
        self._has_sections, self._has_groups = sections is not None, groups is not None
        opens_section = _changes(np.zeros(count) if sections is None else sections)
        opens_group = opens_section if groups is None else opens_section | _changes(groups)
        self._sections, self._groups = (np.flatnonzero(np.append(each, True)) for each in (opens_section, opens_group))
        self._group_of = np.cumsum(opens_group) - 1
        self._aspects = np.append(0, np.cumsum(np.clip(aspects, *_ASPECTS), dtype=float))
        self._gaps = np.arange(count) * _GAP + self._group_of * _GROUP_GAP
        self._starts = self._break_rows(height, np.cumsum(opens_section) - 1)
        first, stop = self._starts[:-1], self._starts[1:]
        filling = (self._room - self._gaps[stop - 1] + self._gaps[first]) / (self._aspects[stop] - self._aspects[first])
        ragged = np.append(opens_group, True)[stop] & (filling * _NEARLY_FULL > height)
        self._heights = np.where(ragged, height, np.maximum(filling, 1))
        above = opens_section[first] * _SECTION_HEADING * self._has_sections
        above += opens_group[first] * _GROUP_HEADING * self._has_groups
        self._edges = np.append(0, np.cumsum(above + self._heights.round().astype(int) + _GAP))
        self._tops = self._edges[:-1] + above + MARGIN
        self.count, self.photos = len(first), count
        self.height = int(self._edges[-1]) + 2 * MARGIN

    def row_of(self, photo: int) -> int:
        return int(self._starts.searchsorted(photo, "right")) - 1

    def row_at(self, y: int) -> int:
        """Return the nearest row. Its headings count as part of it."""
        return min(max(int(self._edges.searchsorted(y - MARGIN, "right")) - 1, 0), self.count - 1)

    def rows_between(self, top: int, bottom: int) -> range:
        return range(self.row_at(top), self.row_at(bottom) + 1) if self.count else range(0)

    def top_with_headings(self, photo: int) -> int:
        return int(self._edges[self.row_of(photo)])

    def areas(self, row: int) -> dict[int, QRect]:
        """Return the area of each photo in a row."""
        first, stop = self._starts[row : row + 2].tolist()
        height, top = float(self._heights[row]), int(self._tops[row])
        edges = ((self._aspects[first : stop + 1] - self._aspects[first]) * height).round().astype(int).tolist()
        gaps = (self._gaps[first:stop] - self._gaps[first] + MARGIN).tolist()
        return {
            first + n: QRect(edges[n] + gap, top, edges[n + 1] - edges[n], round(height)) for n, gap in enumerate(gaps)
        }

    def area(self, photo: int) -> QRect:
        return self.areas(self.row_of(photo))[photo]

    def nearest(self, row: int, x: int) -> int:
        areas = self.areas(row)
        return min(areas, key=lambda photo: max(areas[photo].left() - x, x - areas[photo].right()))

    def photo_near(self, point: QPoint) -> int:
        return self.nearest(self.row_at(point.y()), point.x())

    def headings(self, row: int) -> Iterator[Heading]:
        areas = self.areas(row)
        first, top = min(areas), int(self._edges[row]) + MARGIN
        if self._has_sections and (photos := _run_from(self._sections, first)):
            yield Heading(QRect(MARGIN, top, self._room, _SECTION_HEADING), photos, True)
        for photo, area in areas.items() if self._has_groups else ():
            if photos := _run_from(self._groups, photo):
                right = areas[photos.stop].left() - _GAP if photos.stop in areas else self._room
                yield Heading(
                    QRect(area.left(), area.top() - _GROUP_HEADING, right - area.left(), _GROUP_HEADING), photos, False
                )

    def _break_rows(self, height: int, section_of: NDArray[Any]) -> NDArray[np.intp]:
        """Return the first photo of each row, and then the number of photos."""
        count = len(section_of)
        photo = np.arange(count)
        lefts, rights = self._aspects[:-1] * height + self._gaps, self._aspects[1:] * height + self._gaps
        group_stop = self._groups[self._group_of + 1]
        # Work out where a row would stop if it began at each photo. It takes a last photo of which half fits.
        stops = np.clip(((lefts + rights) / 2).searchsorted(lefts + self._room), photo + 1, group_stop)
        firsts, group_rights = self._groups[:-1], rights[self._groups[1:] - 1]
        whole = self._groups[group_rights.searchsorted(lefts[firsts] + self._room / _NEARLY_FULL)]
        stops[firsts] = np.maximum(stops[firsts], np.minimum(whole, self._sections[section_of[firsts] + 1]))
        starts, start, following = [0], 0, stops.data
        while start < count:
            starts.append(start := following[start])
        return np.array(starts)


def _changes(keys: NDArray[Any]) -> NDArray[np.bool_]:
    """Return whether each key differs from the one before it. The first does."""
    changes = np.ones(len(keys), bool)
    changes[1:] = keys[1:] != keys[:-1]
    return changes


def _run_from(starts: NDArray[np.intp], photo: int) -> range:
    """Return the run of photos that starts at this one, which is empty if none does."""
    place = starts.searchsorted(photo)
    return range(photo, int(starts[place + 1])) if starts[place] == photo else range(0)
