"""The words in an event's name: what its folder is called, and its dates."""

import calendar
import re
from datetime import date

from faceorg.text import folded

_LEADING_DATE = re.compile(r"^(?:19|20)\d\d(?:[-_. ]?\d\d(?![^\W_])|\d{4}){0,2}(?:[-–_.,\s]+|$)")
_CAMERA_FOLDER = re.compile(r"\d{3}[A-Z0-9_]{5}|\d{3}(?i:canon|apple|nikon|media|andro)|[0-9a-fA-F-]{16,}")
_GENERIC = """
    album albums all and android at backup backups bilder camera cameras canon card copy dcim day desktop disk documents
    download downloads drive dropbox dsc edit edited edits export exported exports files folder foto fotos from fuji
    gallery google heic icloud image images img import imported imports inbox ipad iphone jpeg jpg library masters media
    misc mobile my nd new nikon of old on onedrive original originals other phone photo photos pics picture pictures
    pixel raw rd received roll samsung saved scan scanned scans screenshots sd sent signal sony sort sorted st takeout
    telegram temp th tmp to unsorted untitled upload uploads whatsapp
"""
_MONTHS = [name.lower() for name in (*calendar.month_name, *calendar.month_abbr, "sept")]
_SAYS_NOTHING = frozenset([*_GENERIC.split(), *_MONTHS])


def folder_title(name: str) -> str | None:
    """Return a folder's name without a leading date, or None if it is only a date or what a device calls a folder."""
    if _CAMERA_FOLDER.fullmatch(name) or _SAYS_NOTHING.issuperset(re.findall(r"[^\W\d_]+", folded(name))):
        return None
    if re.fullmatch(r"[\d\s年月日]+", name):
        return None
    return " ".join(_LEADING_DATE.sub("", name).replace("_", " ").split())


def dates_in_words(first: date, last: date) -> str:
    """Return a span such as "3–9 July 2019", in which no month or year is said twice."""
    end = f"{last.day} {last:%B} {last.year}"
    if first == last:
        return end
    if first.year != last.year:
        return f"{first.day} {first:%B} {first.year} – {end}"
    return f"{first.day}–{end}" if first.month == last.month else f"{first.day} {first:%B} – {end}"
