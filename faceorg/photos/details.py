"""A photo's details: its rating, caption, keywords, camera and position, as one source or several give them."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from faceorg.text import caseless

MOST_STARS = 5
LONGEST_CAPTION = 10_000  # characters
_MOST_KEYWORDS, _LONGEST_NAME = 1000, 200
_BOILERPLATE = re.compile(
    r"""(\w+[ ]){0,2}digital[ ](still[ ])?camera | sony[ ]dsc | samsung([ ](csc|techwin|camera[ ]pictures))?
      | exif_jpeg\w* | dcim[\\/].* | <(samsung|digimax|kenox|vluu)[^>]*>.* | (img|dsc[nf]?|p)_?\d{4,}(\.\w{3,4})?
      | (default|dav|cof|sdr|mde|hdr|rhdr|nor|edf|ptr|fbt|oznor\w*|oplus_\d+|my[ ]beautiful[ ]picture)
      | (created[ ]with[ ](the[ ])?gimp|processed[ ]with[ ]vsco|maker:\w,date:|lead[ ]technologies|acd[ ]systems
         | creator:[ ]gd-jpeg).*""",
    re.IGNORECASE | re.VERBOSE,
)

Position = tuple[float, float]
"""Degrees north and east."""


class Details(NamedTuple):
    """None means that the source says nothing."""

    rating: int | None = None
    caption: str | None = None
    favourite: bool | None = None
    keywords: tuple[str, ...] = ()
    camera: str | None = None
    position: Position | None = None

    def packed(self) -> str | None:
        """Return the details as the JSON that the library stores, or None if there are none."""
        said = {key: value for key, value in self._asdict().items() if value not in (None, ())}
        return json.dumps(said, ensure_ascii=False, separators=(",", ":")) if said else None

    @classmethod
    def unpacked(cls, stored: str | None) -> "Details":
        said = json.loads(stored or "{}")
        said.update({key: tuple(value) for key, value in said.items() if isinstance(value, list)})
        return cls(**said)


def combined(sources: Iterable[Details]) -> Details:
    """Return each detail from the first source that has it, and the keywords of all."""
    listed = list(sources)
    first = {key: value for one in reversed(listed) for key, value in one._asdict().items() if value is not None}
    return Details(**first)._replace(keywords=as_keywords(word for one in listed for word in one.keywords))


def tidy_caption(caption: str) -> str:
    """Return a caption with composed accents, plain line breaks, and no other control characters."""
    text = unicodedata.normalize("NFC", "\n".join(caption.splitlines()))
    return "".join(" " if c != "\n" and unicodedata.category(c) in ("Cc", "Cs") else c for c in text).strip()


def as_caption(*candidates: object) -> str | None:
    """Return the first value that is text, and not what a camera or an app writes by itself."""
    tidy = (tidy_caption(value[:LONGEST_CAPTION]) for value in candidates if isinstance(value, str))
    return next((text for text in tidy if text and not _BOILERPLATE.fullmatch(text)), None)


def as_rating(value: object) -> int | None:
    """Return a number as stars. The -1 that marks a rejected photo is no stars."""
    number = _number(value)
    return max(0, math.floor(number + 0.5)) if -1 <= number <= MOST_STARS else None


def as_keywords(values: Iterable[object]) -> tuple[str, ...]:
    """Return the values that are text, each on one line, and each once whatever its letter case."""
    found: dict[str, str] = {}
    for keyword in filter(None, map(_one_line, values)):
        found.setdefault(caseless(keyword), keyword)
    return tuple(found.values())[:_MOST_KEYWORDS]


def as_camera(make: object, model: object) -> str | None:
    """Return a camera's name, without repeating a maker whom the model names: "NIKON D70", "Apple iPhone 8"."""
    maker, name = _one_line(make), _one_line(model)
    brand = re.sub(r"(?i)\s+(corp|co\b|imaging|optical|company|computer|electronics|techwin|photo|camera).*", "", maker)
    is_named = set(caseless(brand).split()) & set(caseless(name).split())
    return (name if is_named else f"{brand} {name}".strip()) or None


def as_position(latitude: object, longitude: object) -> Position | None:
    """Return a place on Earth. Programs write 0, 0 when they know none."""
    north, east = round(_number(latitude), 6), round(_number(longitude), 6)
    return (north, east) if abs(north) <= 90 and abs(east) <= 180 and (north or east) else None


def _one_line(value: object) -> str:
    return " ".join(tidy_caption(value[:_LONGEST_NAME]).split()) if isinstance(value, str) else ""


def _number(value: object) -> float:
    try:
        return math.nan if isinstance(value, bool) else float(str(value).replace(",", "."))
    except ValueError:
        return math.nan
