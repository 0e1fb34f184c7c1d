"""Read a date as a person types it. What could mean two dates is refused."""

import calendar
import re
from datetime import datetime

from faceorg.errors import InputError
from faceorg.library.corrections.photos import checked_date

_TIME = re.compile(r"[\s,t]+(?:at )?(\d\d?):(\d\d)(?::(\d\d))?\s*(am|pm)?$")
_PART = re.compile(r"(\d+)(?:st|nd|rd|th)?|([^\W\d_]+)")
_EXAMPLES = "Write 1998, December 1998, 25 Dec 1998 or 1998-12-25 16:30."


def typed_date(typed: str) -> str:
    """Return a year, month, day or moment in the ISO form that `Library.set_date` takes, or raise `InputError`."""
    text = typed.strip().lower()
    unknown = InputError(f"“{typed.strip()}” is not a date. {_EXAMPLES}")
    time = _TIME.search(text)
    text = text[: time.start()] if time else text
    parts = [number or word for number, word in _PART.findall(text) if word != "of"]
    if _PART.sub("", text).strip(" ,./-") or not 1 <= len(parts) <= 3 or max(map(len, parts)) > 12:
        raise unknown
    years = [part for part in parts if part.isdecimal() and len(part) == 4]
    if not years and any(map(str.isdecimal, parts)):
        raise InputError(f"Give the year with four digits. {_EXAMPLES}")
    if len(years) != 1:
        raise unknown
    try:
        numbers = _month_and_day([part for part in parts if part != years[0]], year_first=parts[0] == years[0])
        written = "-".join([years[0], *(f"{number:02}" for number in numbers)])
        if time:
            written += f" {_hour(int(time[1]), time[4]):02}:{time[2]}:{time[3] or '00'}"
        datetime.strptime(written, "%Y-%m-%d %H:%M:%S" if time else "%Y-%m-%d"[: 2 + 3 * len(numbers)])
    except InputError:
        raise
    except ValueError:
        raise unknown from None
    checked_date(written)
    return written


def _hour(hour: int, half: str | None) -> int:
    if half and not 1 <= hour <= 12:
        raise ValueError(hour)
    return hour % 12 + 12 * (half == "pm") if half else hour


def _month_and_day(parts: list[str], *, year_first: bool) -> list[int]:
    numbers = [int(part) for part in parts if part.isdecimal()]
    if words := [part for part in parts if not part.isdecimal()]:
        [word] = words
        [month] = [n for n, name in enumerate(calendar.month_name) if len(word) > 2 and name.lower().startswith(word)]
        return [month, *numbers]
    if year_first:
        return numbers
    if len(set(numbers)) == 2 and all(1 <= number <= 12 for number in numbers):
        (one, other), months = numbers, calendar.month_name
        raise InputError(f"That could be {one} {months[other]} or {other} {months[one]}. Write the month's name.")
    return sorted(numbers)
