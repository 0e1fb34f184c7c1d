"""Check the ids and the names that a caller gives, and find the people whom they stand for."""

import difflib
import operator
import unicodedata
from collections.abc import Container, Iterable, Mapping

from faceorg.errors import InputError
from faceorg.library.records import PhotoId
from faceorg.library.store.albums import AlbumRow
from faceorg.library.store.store import Store
from faceorg.text import best_matches, caseless, folded

Who = int | str | Iterable[int | str]
"""One person or several, each by id or by name."""

_LISTED = 10  # people that an error names


def ids(given: Iterable[int], noun: str) -> list[int]:
    """Return the ids as plain ints, each once, in the order given."""
    try:
        return list(dict.fromkeys(operator.index(one) for one in given))
    except TypeError as error:
        raise InputError(f"Expected {noun} ids, which are whole numbers: {error}.") from error


def require_all(wanted: Iterable[int], found: Container[int], noun: str) -> None:
    for one in wanted:
        if one not in found:
            raise InputError(f"This library has no {noun} {one}.")


def photo_ids(store: Store, photos: Iterable[int]) -> list[PhotoId]:
    """Return the ids of photos, each once, in the order given. One that the library does not have is an error."""
    wanted = ids(photos, "photo")
    require_all(wanted, store.photos.existing(wanted), "photo")
    return [*map(PhotoId, wanted)]


def album_called(store: Store, name: str) -> AlbumRow:
    """Return the album with this whole name, in any letter case."""
    albums = store.albums.all()
    for album in albums:
        if caseless(album.name) == caseless(tidy_name(name) or ""):
            return album
    close = difflib.get_close_matches(name or "", [album.name for album in albums], 1)
    raise InputError(f"No album is called “{name}”." + (f" Did you mean “{close[0]}”?" if close else ""))


def tidy_name(name: str | None) -> str | None:
    """Return a name with composed accents, single spaces and no control characters, or None if it is blank."""
    if name is not None and not isinstance(name, str):
        raise InputError(f"A name must be text, not {name!r}.")
    printable = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in name or "")
    return " ".join(unicodedata.normalize("NFC", printable).split()) or None


def people_called(store: Store, name: str, *, exact: bool = False) -> list[int]:
    """Return the people whose name fits best, in order of id. Unless `exact`, a part of it in any case will do."""
    known = store.people.names()
    return [person for person in known if known[person] == name] if exact else best_matches(name, known)


def identify(store: Store, who: Who) -> tuple[int, ...]:
    """Return one id for each person given. A name that fits nobody, or several people, is an error."""
    given = who if isinstance(who, Iterable) and not isinstance(who, str) else [who]
    found = [_named(store, one) if isinstance(one, str) else _numbered(store, one) for one in given]
    return tuple(dict.fromkeys(found))


def _numbered(store: Store, given: int) -> int:
    [person] = ids([given], "person")
    require_all([person], store.people.existing([person]), "person")
    return person


def _named(store: Store, typed: str) -> int:
    found = people_called(store, typed)
    if len(found) == 1:
        return found[0]
    known = store.people.names()
    if found:
        raise InputError(f"“{typed}” could be {_in_words(found, known)}. Give the whole name, or the id.")
    if not known:
        raise InputError(f"Nobody is named “{typed}”: this library has no names yet.")
    words = {person: [folded(name), *folded(name).split()] for person, name in known.items()}
    close = [person for person in known if difflib.get_close_matches(folded(typed), words[person], 1)]
    hint = f"Did you mean {_in_words(close, known)}?" if close else f"Choose from {_in_words([*known], known)}."
    raise InputError(f"Nobody is named “{typed}”. {hint}")


def _in_words(people: list[int], known: Mapping[int, str]) -> str:
    shown = [f"{known[person]} (id {person})" for person in sorted(people, key=lambda p: (folded(known[p]), p))]
    if len(shown) > _LISTED + 1:
        shown[_LISTED:] = [f"{len(shown) - _LISTED:,} others"]
    return " or ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
