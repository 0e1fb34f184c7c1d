"""Match the words of the search box against all that is known of each photo.

- Words are parted by spaces. Each must match some text of the photo, and different words may match different texts.
- A word matches where a word or a number starts, whatever its case and accents. In scripts that are written without
  spaces it matches anywhere.
- No character is an operator.
"""

import calendar
import re
import unicodedata
from collections.abc import Iterable
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from faceorg.errors import InputError
from faceorg.library.store.search_texts import SOURCES, Texts
from faceorg.library.store.store import Store
from faceorg.text import folded

LONGEST_TEXT = 500
_UNSPACED_SCRIPTS = ("CJK", "IDEOGRAPHIC", "HIRAGANA", "KATAKANA", "HANGUL", "THAI", "LAO", "KHMER", "MYANMAR")
_NUMERIC_DATE = re.compile(r"(\d{4})[-/.](\d\d?)(?:[-/.](\d\d?))?")
_DAY = re.compile(r"(\d\d?)(?:st|nd|rd|th|\.)?")


def tidy(text: str | None) -> str:
    """Return the text of a search with single spaces, or raise InputError if it cannot be one."""
    if text is not None and not isinstance(text, str):
        raise InputError(f"The words to search for must be text, not {text!r}.")
    if text and len(text) > LONGEST_TEXT:
        raise InputError(f"A search can have {LONGEST_TEXT} characters, and this one has {len(text):,}.")
    return " ".join((text or "").split())


def photo_ids(store: Store, text: str) -> NDArray[np.int64]:
    """Return the shown photos that match every word, the oldest first."""
    with store.transaction(write=False):
        photos, indexes = store.search_texts.shown_photos(), load(store)
    for spellings in _spellings(text):
        found = [index.photos_with(spelling) for index in indexes for spelling in spellings]
        photos = photos[np.isin(photos, np.concatenate(found))]
    return photos


def load(store: Store) -> list["TextIndex"]:
    """Return an index of each source, making those that are out of date. Call this in a transaction."""
    store.search_texts.shown_photos()
    return [store.search_texts.cached(source, partial(_index, store, source)) for source in SOURCES]


def mentions(text: str, names: Iterable[str]) -> bool:
    """Return whether a search's text holds a whole word of any of these names."""
    typed = folded(text)
    return any(
        re.search(rf"(?<!\w){re.escape(word)}(?!\w)", typed) if _kind(ord(word[0])) else word in typed
        for name in names
        for word in re.findall(r"[^\W_]+", folded(name))
    )


class TextIndex:
    """Texts as one array of code points. A search reads it once, which takes about a millisecond per million."""

    def __init__(self, source: Texts) -> None:
        self._codes = _code_points(_folded_in_bulk("\0".join(["", *(one.replace("\0", " ") for one in source.texts)])))
        self._separators = np.flatnonzero(self._codes == 0)
        self._counts, self._photos = source.counts, source.photos

    def photos_with(self, word: str) -> NDArray[np.int64]:
        """Return the photos of the texts that a folded word matches. A photo may come several times."""
        wanted = _code_points(word)
        starts = np.flatnonzero(self._codes[: max(0, len(self._codes) - len(wanted) + 1)] == wanted[0])
        for offset, code in enumerate(wanted[1:], 1):
            starts = starts[self._codes[starts + offset] == code]
        if kind := _kind(ord(word[0])):
            before = self._codes[starts - 1]
            same_kind = np.bincount(before).astype(bool)
            for code in np.flatnonzero(same_kind):
                same_kind[code] = _kind(int(code)) == kind
            starts = starts[~same_kind[before]]
        matched = np.zeros(len(self._counts), bool)
        matched[np.searchsorted(self._separators, starts) - 1] = True
        return self._photos.compress(np.repeat(matched, self._counts))


def _index(store: Store, source: str) -> TextIndex:
    found = store.search_texts.read(source)
    if source == "dates":
        months = ["", *calendar.month_name[1:]]
        found = found._replace(texts=[f"{date} {months[int(date[5:7] or 0)]}" for date in found.texts])
    return TextIndex(found)


def _spellings(text: str) -> list[list[str]]:
    """Return the ways to match each word. A date is also spelled as it is indexed: "2019-07-14 july"."""
    words = [word.rstrip(",") or word for word in folded(text).replace("\0", " ").split()]
    months = [folded(name) for name in calendar.month_name[1:]]
    spellings = []
    for place, word in enumerate(words):
        beside = [other for other in words[max(0, place - 1) : place + 2] if other != word and len(other) >= 3]
        month = next((other for other in beside if any(name.startswith(other) for name in months)), None)
        if month and (day := _DAY.fullmatch(word)):  # or "20 July" would match every July of this century
            spellings.append([f"-{int(day[1]):02} {month}", f"{word} {month}", f"{month} {word} "])
        elif date := _NUMERIC_DATE.fullmatch(word):
            spellings.append([*{word, "-".join(part.zfill(2) for part in date.groups() if part)}])
        else:
            spellings.append([word])
    return spellings


def _folded_in_bulk(text: str) -> str:
    """Return `folded(text)`, but look at each distinct character once, which is far quicker for a long text."""
    text = unicodedata.normalize("NFKD", text).casefold()
    for character in () if text.isascii() else map(chr, np.flatnonzero(np.bincount(_code_points(text)))):
        if (plain := folded(character)) != character:
            text = text.replace(character, plain)
    return text


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


@cache
def _kind(code: int) -> str:
    """Return "letter" or "digit", or "" for a character that a match may start at wherever it stands."""
    character = chr(code)
    if unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return ""
    return {"L": "letter", "M": "letter", "N": "digit"}.get(unicodedata.category(character)[0], "")
