"""Finding photos by people, dates and folder."""

import difflib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from faceorg.errors import InputError
from faceorg.library.browsing.periods import When, limits, written
from faceorg.library.corrections.people import ids
from faceorg.library.records import PhotoId
from faceorg.library.store.database import AMONG, HAS_FACES, Catalogue, listed
from faceorg.library.store.paths import path_range, stored_path
from faceorg.text import best_matches, folded

Who = int | str | Iterable[int | str]
"""One person or several, each by id or by name."""

_LISTED = 10  # candidates in an error
_SHOWING = f"SELECT photo FROM faces WHERE person {AMONG} AND NOT dismissed"
_SOMEONE_ELSE = f"""SELECT 1 FROM faces LEFT JOIN people ON people.id = person
    WHERE photo = photos.id AND NOT (dismissed OR absent OR coalesce(hidden, 0)) AND NOT coalesce(person {AMONG}, 0)"""


@dataclass(frozen=True)
class Search:
    """A photo must meet every part. The empty search finds them all."""

    all_of: tuple[int, ...] = ()
    any_of: tuple[int, ...] = ()
    without: tuple[int, ...] = ()
    only: bool = False
    """Nobody but `all_of` and `any_of`. Hidden strangers do not count; a face on its own does."""
    since: str = ""
    until: str = ""
    folder: str = ""

    @property
    def wanted(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(self.all_of + self.any_of))


@dataclass(frozen=True)
class FoundPhoto:
    id: PhotoId
    path: Path | None
    """None for a photo of an album file."""
    taken: float | None


def compose(
    catalogue: Catalogue,
    all_of: Who = (),
    *,
    any_of: Who = (),
    without: Who = (),
    only: bool = False,
    since: When | None = None,
    until: When | None = None,
    folder: str | os.PathLike[str] | None = None,
) -> Search:
    """Check what a caller gave, and turn names into ids."""
    people = identify(catalogue, all_of), identify(catalogue, any_of), identify(catalogue, without)
    limits(written(since), written(until))
    place = "" if folder is None else _known_folder(catalogue, folder)
    return Search(*people, bool(only), written(since), written(until), place)


def identify(catalogue: Catalogue, who: Who) -> tuple[int, ...]:
    given = who if isinstance(who, Iterable) and not isinstance(who, str) else [who]
    found = [_named(catalogue, one) if isinstance(one, str) else _numbered(catalogue, one) for one in given]
    return tuple(dict.fromkeys(found))


def photo_ids(catalogue: Catalogue, search: Search) -> list[PhotoId]:
    """Oldest first, and the undated last."""
    where, values = _conditions(search)
    return catalogue.column(f"SELECT id FROM photos WHERE {where} ORDER BY taken IS NULL, taken, id", *values)


def find(catalogue: Catalogue, search: Search) -> list[FoundPhoto]:
    """A photo with several files comes once, under the first that is in the search's folder."""
    where, values = _conditions(search)
    inside, ends = ("AND path >= ? AND path < ?", path_range(search.folder)) if search.folder else ("", ())
    sql = f"""SELECT id, (SELECT min(path) FROM files INDEXED BY files_by_photo WHERE photo = photos.id {inside}), taken
              FROM photos WHERE {where} ORDER BY taken IS NULL, taken, id"""
    rows = catalogue.rows(sql, *ends, *values)
    return [FoundPhoto(photo, path and stored_path(path), taken) for photo, path, taken in rows]


def names(catalogue: Catalogue) -> dict[int, str]:
    return dict(catalogue.rows(f"SELECT id, name FROM people WHERE name IS NOT NULL AND {HAS_FACES}"))


def present(catalogue: Catalogue, people: Iterable[int]) -> list[int]:
    """Those who still have faces."""
    return catalogue.column(f"SELECT id FROM people WHERE id {AMONG} AND {HAS_FACES}", listed(people))


def _conditions(search: Search) -> tuple[str, list[object]]:
    start, stop = limits(search.since, search.until)
    parts: list[tuple[str, *tuple[object, ...]]] = [
        ("(width IS NULL OR EXISTS (SELECT 1 FROM files WHERE photo = photos.id))",)
    ]
    if everyone := set(search.all_of):
        parts.append(
            (f"id IN ({_SHOWING} GROUP BY 1 HAVING count(DISTINCT person) = ?)", listed(everyone), len(everyone))
        )
    if search.any_of:
        parts.append((f"id IN ({_SHOWING})", listed(search.any_of)))
    if search.without:
        parts.append((f"id NOT IN ({_SHOWING})", listed(search.without)))
    if search.only:
        parts.append((f"NOT EXISTS ({_SOMEONE_ELSE})", listed(search.wanted)))
    if start is not None:
        parts.append(("taken >= ?", start))
    if stop is not None:
        parts.append(("taken < ?", stop))
    if search.folder:
        parts.append(("id IN (SELECT photo FROM files WHERE path >= ? AND path < ?)", *path_range(search.folder)))
    return " AND ".join(part[0] for part in parts), [value for part in parts for value in part[1:]]


def _known_folder(catalogue: Catalogue, folder: str | os.PathLike[str]) -> str:
    """As the catalogue spells it, even if it is reached through a link, or its drive is unplugged."""
    given = os.path.abspath(os.path.expanduser(folder))  # noqa: PTH100, PTH111 (pathlib keeps "..", and may raise)
    if "\0" not in given:
        real, roots = Path(os.path.realpath(given)), [*map(os.fsdecode, catalogue.column("SELECT path FROM folders"))]
        linked = [(root, os.path.realpath(root)) for root in roots]
        aliases = [str(root / real.relative_to(to)) for root, to in linked if real.is_relative_to(to)]
        for place in (given, *aliases, str(real)):
            if place in roots or catalogue.value(
                "SELECT 1 FROM files WHERE path >= ? AND path < ?", *path_range(place)
            ):
                return place
    raise InputError(f"This library has no photos in the folder {given}.")


def _numbered(catalogue: Catalogue, given: int) -> int:
    [person] = ids([given], "person")
    if not present(catalogue, [person]):
        raise InputError(f"This library has no person {person}.")
    return person


def _named(catalogue: Catalogue, typed: str) -> int:
    known = names(catalogue)
    found = best_matches(typed, known)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"“{typed}” could be {_candidates(found, known)}. Give the whole name, or the id.")
    if not known:
        raise InputError(f"Nobody is named “{typed}”: this library has no names yet.")
    words = {person: [folded(name), *folded(name).split()] for person, name in known.items()}
    close = [person for person in known if difflib.get_close_matches(folded(typed), words[person], 1)]
    hint = f"Did you mean {_candidates(close, known)}?" if close else f"Choose from {_candidates([*known], known)}."
    raise InputError(f"Nobody is named “{typed}”. {hint}")


def _candidates(people: list[int], known: dict[int, str]) -> str:
    shown = [f"{known[person]} (id {person})" for person in sorted(people, key=lambda p: (folded(known[p]), p))]
    if len(shown) > _LISTED + 1:
        shown[_LISTED:] = [f"{len(shown) - _LISTED:,} others"]
    return " or ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))
