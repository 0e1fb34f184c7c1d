"""A library whose grouping is wrong in known ways."""

import numpy as np

from faceorg import Library

ANN, TWIN, MIXED, BOB = 1, 2, 3, 4
LONE, STRAY = 16, 48
MAIN, SECOND = list(range(17, 29)), list(range(29, 35))


def make_library(path):
    """Ann has 1-12, and is also person 2 (13-15) and face 16. Person 3 is two people. Face 48 is wrongly Bob's.

    The agent has grouped them so; the user has done nothing.
    """
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(25), [16, 12, 6, 13, 1, *[6] * 20])
    vectors = rng.normal(size=(25, 128))[truth] + 0.7 * rng.normal(size=(len(truth), 128))
    np.savez(path.parent / "lookalikes.npz", embedding=vectors)
    person = np.repeat([ANN, TWIN, 0, MIXED, BOB, *range(5, 25)], [12, 3, 1, 18, 14, *[6] * 20]).tolist()
    with Library(path) as library, library._open.store.transaction():
        faces, run_many = library.import_album(path.parent / "lookalikes.npz"), library._open.store.run_many
        run_many(
            "INSERT INTO people (id, name) VALUES (?, ?)", [(n, "Ann" if n == ANN else None) for n in range(1, 25)]
        )
        run_many(
            "UPDATE faces SET person = nullif(?, 0), needs_grouping = 0 WHERE id = ?", zip(person, faces, strict=True)
        )
