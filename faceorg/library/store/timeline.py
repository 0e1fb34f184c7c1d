"""The few facts that a grid needs of every photo, read in bulk."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from faceorg.library.store.connection import AMONG, listed
from faceorg.library.store.database import Database

Tiles = NDArray[np.void]
"""An array of `TILE` records, one for each photo."""
TILE = np.dtype([("id", "i8"), ("aspect", "f4"), ("day", "i4"), ("favourite", "?"), ("rating", "i1"), ("hidden", "?")])
"""`aspect` is width over height. `day` is 20190703, or 20190700 or 20190000 for a rough date, or 0 for none."""

_UNDATED, _YEAR, _MONTH, _DAY = range(4)
_NUMBERS = f"""printf('%d %d %d %d %d %d %d %d', id, width, height, taken, favourite, rating, hidden,
    CASE WHEN taken IS NULL OR date_source = 'file time' THEN {_UNDATED} WHEN date_precision = 'year' THEN {_YEAR}
         WHEN date_precision = 'month' THEN {_MONTH} ELSE {_DAY} END)"""


def tiles(db: Database, among: Iterable[int] | None = None) -> Tiles:
    """Return the tiles of these photos, or of all that a file holds, the newest first and the undated last."""
    in_files = "+id IN (SELECT photo FROM files WHERE NOT companion)"
    where, values = (in_files, []) if among is None else (f"id {AMONG}", [listed(among)])
    # One text is read several times as fast as rows, and leaves the interpreter to the window meanwhile.
    text = db.value(f"SELECT group_concat({_NUMBERS}, ' ') FROM photos WHERE {where}", *values) or ""
    id, width, height, taken, favourite, rating, hidden, known = np.fromstring(text, np.int64, sep=" ").reshape(-1, 8).T
    days = taken.astype("M8[s]").astype("M8[D]")
    months = days.astype("M8[M]")
    year, month = np.divmod(months.astype(int), 12)
    day = (days - months).astype(int)
    found = np.empty(len(id), TILE)
    found["id"], found["favourite"], found["rating"], found["hidden"] = id, favourite, rating, hidden
    found["aspect"] = np.where(height > 0, width / np.maximum(height, 1), 1)
    found["day"] = (year + 1970) * 10_000 * (known >= _YEAR) + (month + 1) * 100 * (known >= _MONTH)
    found["day"] += (day + 1) * (known == _DAY)
    return found[np.lexsort((-id, -taken, -found["day"]))]


def shown_files(db: Database) -> list[tuple[int, bytes]]:
    """Return the photo and the path of each file whose photo is not hidden."""
    return db.rows("SELECT photo, path FROM files JOIN photos ON id = photo WHERE NOT (companion OR hidden)")
