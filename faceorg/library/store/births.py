"""Birth dates, and the faces whose photos are dated before them.

- A birth date is text: "2015", "2015-06" or "2015-06-14". A rough one counts from its first second.
- A photo's rough date counts up to its last second, so a photo of "2015" is not before a birth in June 2015.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from faceorg.arrays import Ints
from faceorg.library.records import Certainty, FaceId, PersonId, PhotoId
from faceorg.library.store.connection import AMONG, listed
from faceorg.library.store.database import Table
from faceorg.library.store.dates import IS_DATED, LAST_SECOND

_BIRTH = "CAST(strftime('%s', substr(born || '-01-01', 1, 10)) AS INTEGER)"
_TOO_EARLY = f"born NOT NULL AND taken < {_BIRTH} AND {IS_DATED} AND {LAST_SECOND} < {_BIRTH}"


class EarlyFace(NamedTuple):
    id: FaceId
    photo: PhotoId
    person: PersonId


class Births(Table):
    name = "people"

    def dates(self) -> dict[int, str]:
        """Return every birth date, including those of people who have lost all their faces."""
        return dict(self._db.rows("SELECT id, born FROM people WHERE born NOT NULL"))

    def first_seconds(self) -> Ints:
        """Return rows of a person and the first second at which they may have been born, in order of person."""
        rows = self._db.rows(f"SELECT id, {_BIRTH} FROM people WHERE born NOT NULL ORDER BY id")
        return np.array(rows, np.int64).reshape(-1, 2)

    def predates(self, face: int, person: int) -> bool:
        """Return whether a face's photo is dated before a person's birth."""
        sql = f"""SELECT 1 FROM people, faces JOIN photos ON photos.id = photo
                  WHERE faces.id = ? AND people.id = ? AND {_TOO_EARLY}"""
        return bool(self._db.value(sql, face, person))

    def early_faces_of(self, people: Iterable[int], at_most: Certainty) -> list[EarlyFace]:
        """Return these people's faces that are dated before their births."""
        sql = f"""SELECT faces.id, photo, person FROM people CROSS JOIN faces ON person = people.id
                  JOIN photos ON photos.id = photo WHERE people.id {AMONG} AND certainty <= ? AND {_TOO_EARLY}"""
        return list(map(EarlyFace._make, self._db.rows(sql, listed(people), at_most)))

    def early_among(self, faces: Iterable[int], at_most: Certainty) -> list[EarlyFace]:
        """Return those of these faces that are dated before the birth of their own person."""
        sql = f"""SELECT faces.id, photo, person FROM faces CROSS JOIN people ON person = people.id
                  JOIN photos ON photos.id = photo WHERE faces.id {AMONG} AND certainty <= ? AND {_TOO_EARLY}"""
        return list(map(EarlyFace._make, self._db.rows(sql, listed(faces), at_most)))

    def early_photos(self, person: int, photos: Iterable[int]) -> list[PhotoId]:
        """Return those of these photos that are dated before a person's birth."""
        sql = f"SELECT photos.id FROM people, photos WHERE people.id = ? AND photos.id {AMONG} AND {_TOO_EARLY}"
        return self._db.column(sql, person, listed(photos))
