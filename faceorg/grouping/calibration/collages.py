"""Tell the panels of a collage apart, so that a person who is in several of them is not taken for several people.

Sharing a photo is strong evidence of being two people. It is set aside only for two faces that are more alike than
relatives ever were in the training faces, as in a mirror, and for three or more that are all alike.
"""

import numpy as np

from faceorg.arrays import Bools, Floats, Ints, dense, running_total

_MOST_FACES = 200  # a photo with more is a crowd
_CHUNK = 4096  # faces compared at once


def panels(photo: Ints, vectors: Floats, *, as_two: float, as_three: float) -> Ints:
    """Return new photo numbers, in which everyone's second appearances share one, their third another, and so on.

    `photo` is dense. Two faces are one person if their cosine reaches `as_two`, and three if all reach `as_three`.
    """
    order, sizes = np.argsort(photo, kind="stable"), np.bincount(photo)
    starts, appearance = np.cumsum(sizes) - sizes, np.zeros_like(photo)
    for size in np.unique(sizes[(sizes > 1) & (sizes <= _MOST_FACES)]):
        photos = order[starts[sizes == size, None] + np.arange(size)]
        for rows in np.array_split(photos, -(-photos.size // _CHUNK)):
            cosines = vectors[rows] @ vectors[rows].transpose(0, 2, 1) * ~np.eye(size, dtype=bool)
            alike = cosines >= as_three
            same = (cosines >= as_two) | (alike & (alike @ alike))
            for collage in np.flatnonzero(same.any(axis=(1, 2))):
                person = _components(same[collage])
                appearance[rows[collage]] = running_total(person, np.ones_like(person))
    return dense(photo * _MOST_FACES + appearance) if appearance.any() else photo


def _components(linked: Bools) -> Ints:
    from scipy.sparse.csgraph import connected_components  # slow to import, and most scans meet no collage

    return np.asarray(connected_components(linked, directed=False)[1], np.int64)
