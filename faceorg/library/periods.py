"""A year, a month or a day, as a span of the seconds in which photos are dated."""

import calendar
import re
from datetime import date

from faceorg.errors import InputError

When = str | int | date

_PERIOD = re.compile(r"(\d{4})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")
_DAY = 86_400


def written(when: When | None) -> str:
    """Return a date as text, or "" for no limit."""
    if isinstance(when, date):
        return date.isoformat(when)
    return "" if when is None else str(when).strip()


def period(text: str) -> tuple[int, int]:
    """Return a period's first second, and the first one after it."""
    try:
        if not (match := _PERIOD.fullmatch(text)):
            raise ValueError(text)
        year, month, day = match.groups()
        first = date(int(year), int(month or 1), int(day or 1))
        last_month = int(month or 12)
        last = first if day else date(first.year, last_month, calendar.monthrange(first.year, last_month)[1])
    except ValueError:
        raise InputError(f"“{text}” is not a date. Write a year, month or day: 2019, 2019-07 or 2019-07-14.") from None
    return calendar.timegm(first.timetuple()), calendar.timegm(last.timetuple()) + _DAY


def limits(since: str, until: str) -> tuple[int | None, int | None]:
    """Return the span from the start of one period to the end of another."""
    start, stop = period(since)[0] if since else None, period(until)[1] if until else None
    if start is not None and stop is not None and start >= stop:
        raise InputError(f"The dates are the wrong way round: {since} is after {until}.")
    return start, stop
