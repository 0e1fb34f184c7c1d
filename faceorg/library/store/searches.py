"""Saved searches. Each is stored as a JSON object, under keys that never change."""

import json

from faceorg.library.records import Search
from faceorg.library.store.check import damage_error
from faceorg.library.store.database import Table
from faceorg.library.store.json_values import is_search

_KEYS = {
    "all_of": "all_of",
    "any_of": "any_of",
    "without": "without",
    "only": "only",
    "since": "since",
    "until": "until",
    "folder": "folder",
    "text": "text",
    "favourite": "favourite",
    "min_rating": "min_rating",
}
"""The stored key of each field of `Search`."""


class Searches(Table):
    name = "searches"

    def all(self) -> dict[str, Search]:
        rows = self._db.rows("SELECT name, search FROM searches")
        for name, text in rows:
            if not (isinstance(name, str) and is_search(text)):
                raise damage_error(self._db.folder, f"The saved search “{name}” cannot be read.")
        return {name: _parsed(text) for name, text in rows}

    def put(self, name: str, search: Search) -> None:
        text = json.dumps({_KEYS[field]: value for field, value in vars(search).items()})
        self._db.run("INSERT OR REPLACE INTO searches VALUES (?, ?)", name, text)

    def delete(self, name: str) -> None:
        self._db.run("DELETE FROM searches WHERE name = ?", name)


def _parsed(text: str) -> Search:
    stored = json.loads(text)
    values = {field: stored[key] for field, key in _KEYS.items() if stored.get(key) is not None}
    values |= {field: tuple(values[field]) for field in ("all_of", "any_of", "without")}
    return Search(**values)
