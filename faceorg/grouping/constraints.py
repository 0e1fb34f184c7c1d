"""Where an episode starts, and what it may not do."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from faceorg.arrays import Bools, Ints


@dataclass(frozen=True, eq=False)
class Constraints:
    """A row per face, except for `refused`."""

    person: Ints
    """The person that the face starts in, or -1."""
    held: Bools
    """The face must stay in that person."""
    user_edited: Bools
    """The user has worked on that person. Two such people are never merged."""
    needs_grouping: Bools
    """The agent has not seen the face. Two groups without such a face count as offered already."""
    refused: Ints
    """Rows of (face, person) that must stay apart. Those people are pinned."""

    @classmethod
    def none(cls, count: int) -> Self:
        no = np.zeros(count, bool)
        return cls(np.full(count, -1), no, no, ~no, np.empty((0, 2), np.int64))
