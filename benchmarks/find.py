"""Searching 50,000 photos with 100,000 faces of 5,000 made-up people: find.py"""

import random
import tempfile
import time
from functools import partial

from faceorg import Library
from faceorg.library.browsing import finding

PHOTOS, FACES, PEOPLE = 50_000, 100_000, 5_000
SEARCHES = {
    "everything": {},
    "all of two, by name": {"all_of": ["name 1", "name 2"]},
    "any of three, without one": {"any_of": [1, 2, 3], "without": 4},
    "only one": {"all_of": 1, "only": True},
    "a year in a folder": {"since": 2005, "until": 2005, "folder": "/photos/1"},
}


def fill(store):
    pick, photos, people = random.Random(0), range(1, PHOTOS + 1), range(1, PEOPLE + 1)
    owners = pick.choices(people, [1 / person for person in people], k=FACES)
    store.run_many("INSERT INTO people (name) VALUES (?)", [(f"Name {n}",) for n in people])
    store.run_many("INSERT INTO photos VALUES (?, ?, 4000, 3000, ?)", [(n, n, 1e9 + n * 12e3) for n in photos])
    files = [(f"/photos/{n // 5000}/{n}.jpg".encode(), n) for n in photos]
    store.run_many("INSERT INTO files (path, size, modified, photo) VALUES (?, 1, 1, ?)", files)
    store.run_many("INSERT INTO faces (photo, person) VALUES (?, ?)", [(pick.choice(photos), o) for o in owners])


def best(work):
    """Milliseconds of processor time, in the quickest of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return round(1000 * min(times))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        store = library._open.store
        with store.transaction():
            fill(store)
        for name, terms in SEARCHES.items():
            screen = best(partial(finding.photo_ids, store, finding.compose(store, **terms)))
            api = best(partial(library.find, **terms))
            print(f"{name}: {len(library.find(**terms)):,} photos, {screen} ms for the screen, {api} ms with paths")
