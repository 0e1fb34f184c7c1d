"""Saved searches, which the window calls albums.

One holds people by id, so a rename changes nothing. A merge is looked up in the journal each time that the search
is read, so undoing the merge needs no help from here.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace

from faceorg.errors import InputError
from faceorg.library.browsing.finding import Search, photo_ids
from faceorg.library.corrections.people import tidy_name
from faceorg.library.store.database import AMONG, Catalogue, listed
from faceorg.text import best_matches, caseless, folded

_HEIR = """SELECT new FROM changes JOIN corrections ON corrections.id = correction
           WHERE field = 'heir' AND keys = ? AND NOT undone ORDER BY correction DESC LIMIT 1"""


@dataclass(frozen=True)
class Preview:
    name: str
    search: Search
    count: int
    cover: int | None
    """Its first photo."""


def previews(catalogue: Catalogue) -> list[Preview]:
    with catalogue.transaction(write=False):
        found = [(*one, photo_ids(catalogue, current(catalogue, one[1]))) for one in saved(catalogue).items()]
    return [Preview(name, search, len(photos), next(iter(photos), None)) for name, search, photos in found]


def saved(catalogue: Catalogue) -> dict[str, Search]:
    """By name, each as it was saved. `current` brings one up to date."""
    rows = sorted(catalogue.rows("SELECT name, search FROM searches"), key=lambda row: (folded(row[0]), row[0]))
    return {name: _parsed(text) for name, text in rows}


def named(catalogue: Catalogue, typed: str) -> Search:
    searches = saved(catalogue)
    names = dict(enumerate(searches))
    found = [names[key] for key in best_matches(typed, names)]
    if len(found) == 1:
        return current(catalogue, searches[found[0]])
    if found:
        raise InputError(f"“{typed}” could be any of these saved searches: {', '.join(found)}.")
    raise _unknown(typed, list(searches))


def current(catalogue: Catalogue, search: Search) -> Search:
    """With each person who has been merged away replaced by the one who has their faces."""

    def followed(people: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(dict.fromkeys(heir(catalogue, person) for person in people))

    return replace(
        search, all_of=followed(search.all_of), any_of=followed(search.any_of), without=followed(search.without)
    )


def heir(catalogue: Catalogue, person: int) -> int:
    seen = set()
    while person not in seen and not catalogue.value("SELECT 1 FROM faces WHERE person = ? LIMIT 1", person):
        seen.add(person)
        person = catalogue.value(_HEIR, listed([person])) or person
    return person


@contextmanager
def outliving_merges(catalogue: Catalogue) -> Iterator[None]:
    """Round code that drops corrections from the journal: a search that relied on one takes its result for good."""
    before = {name: (search, current(catalogue, search)) for name, search in saved(catalogue).items()}
    yield
    for name, (search, followed) in before.items():
        if current(catalogue, search) != followed:
            catalogue.run("UPDATE searches SET search = ? WHERE name = ?", json.dumps(asdict(followed)), name)


def save(catalogue: Catalogue, name: str, search: Search, *, instead_of: str | None = None) -> str:
    """Gives the name as it is stored. No search is replaced, other than `instead_of`."""
    if not (tidy := tidy_name(name)):
        raise InputError("A saved search needs a name.")
    with catalogue.transaction():
        catalogue.run("DELETE FROM searches WHERE name IS ?", instead_of)
        if taken := _stored_name(catalogue, tidy):
            raise InputError(f"The name “{taken}” is taken. Choose another, or delete that one first.")
        catalogue.run("INSERT INTO searches VALUES (?, ?)", tidy, json.dumps(asdict(search)))
        # The agent's own merges are not in the journal, so it must leave these people be.
        catalogue.run(f"UPDATE people SET pinned = 1 WHERE id {AMONG}", listed(search.wanted + search.without))
    return tidy


def delete(catalogue: Catalogue, name: str) -> None:
    """Takes the whole name, never a part."""
    with catalogue.transaction():
        if not (stored := _stored_name(catalogue, tidy_name(name) or "")):
            raise _unknown(name, list(saved(catalogue)))
        catalogue.run("DELETE FROM searches WHERE name = ?", stored)


def _stored_name(catalogue: Catalogue, name: str) -> str | None:
    stored: list[str] = catalogue.column("SELECT name FROM searches")
    return next((other for other in stored if caseless(other) == caseless(name)), None)


def _unknown(typed: str, names: list[str]) -> InputError:
    hint = f"These are: {', '.join(names)}." if names else "None has been saved yet."
    return InputError(f"No saved search is named “{typed}”. {hint}")


def _parsed(text: str) -> Search:
    fields = json.loads(text)
    return Search(**fields | {part: tuple(fields[part]) for part in ("all_of", "any_of", "without")})
