"""A bank: labelled faces of many people, from which albums are simulated."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from faceorg.errors import InputError
from faceorg.files import Arrays
from faceorg.grouping.album import Album, Bools, Ints

RUINED = 2
"""From this level of damage on, a face is junk: nobody could name it."""


@dataclass(frozen=True, eq=False)
class Bank:
    """A row per face. docs/formats.md has the columns."""

    album: Album
    image: Ints
    damage: Ints
    profile: Bools
    source: Ints
    family: Ints

    def __getitem__(self, rows: Ints | Bools) -> Self:
        return replace(self, **{name: column[rows] for name, column in vars(self).items()})

    @classmethod
    def of(cls, album: Album, arrays: Arrays) -> Self:
        """Only `person` is required. Without `damage`, the faces of nobody count as junk."""
        count = len(album)
        if (album.person < 0).all():
            raise InputError("no face has a 'person', so there is nothing to learn from")
        defaults: dict[str, Any] = {
            "image": np.arange(count),
            "damage": np.where(album.person < 0, RUINED, 0),
            "profile": np.zeros(count, bool),
            "source": np.zeros(count, int),
            "family": np.full(count, -1),
        }
        columns = {name: arrays.get(name, default) for name, default in defaults.items()}
        for name, column in columns.items():
            if column.shape != (count,) or (name != "source" and column.dtype.kind not in "iub"):
                raise InputError(f"'{name}' must have a whole number for each of the {count} faces")
        columns["source"] = np.unique(columns["source"], return_inverse=True)[1]
        columns["profile"] = columns["profile"] > 0
        return cls(album, **columns)

    def folds(self, count: int) -> Ints:
        """Deal the faces into parts that share no person and no family, each with its share of every source."""
        person = self.album.person
        kin = np.where(self.family >= 0, -1 - self.family, np.where(person < 0, person.max() + 1 + self.image, person))
        _, first, which, sizes = np.unique(kin, return_index=True, return_inverse=True, return_counts=True)
        return (np.argsort(np.lexsort((sizes, self.source[first]))) % count)[which]
