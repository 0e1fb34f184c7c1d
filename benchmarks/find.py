"""Searching 100,000 photos with 100,000 faces of 5,000 made-up people: find.py"""

import random
import tempfile
import time
from functools import partial

from faceorg import Library
from faceorg.library.browsing import finding

PHOTOS, FACES, PEOPLE = 100_000, 100_000, 5_000
WORDS = "the a at beach with our dog café birthday snow Zoë garden 東京の夜 school wedding old house".split()  # noqa: SIM905
SEARCHES = {
    "everything": {},
    "all of two, by name": {"all_of": ["name 1", "name 2"]},
    "any of three, without one": {"any_of": [1, 2, 3], "without": 4},
    "only one": {"all_of": 1, "only": True},
    "a year in a folder": {"since": 2005, "until": 2005, "folder": "/photos/1"},
    "a rare word": {"text": "img_54321"},
    "a word of every photo": {"text": "jpg"},
    "one letter": {"text": "a"},
    "a month and a place": {"text": "july 2019 lisbon"},
    "five common words": {"text": "the name img photos 2"},
    "Japanese": {"text": "京の"},
    "a word and a person": {"text": "beach", "all_of": 1},
    "a word among the favourites": {"text": "beach", "favourite": True},
}


def fill(store):
    """Give every photo a place, every second one a caption, and every third one keywords."""
    pick, photos, people = random.Random(0), range(1, PHOTOS + 1), range(1, PEOPLE + 1)
    owners = pick.choices(people, [1 / person for person in people], k=FACES)
    store.run_many("INSERT INTO people (name) VALUES (?)", [(f"Name {n}",) for n in people])
    for n in photos:
        store.photos.insert(
            content=n,
            width=4000,
            height=3000,
            taken=1e9 + pick.random() * 7e8,
            file_caption=None if n % 2 else " ".join(pick.sample(WORDS, 6)),
            keywords=None if n % 3 else "\n".join(pick.sample(WORDS, 2)),
            place=pick.choice(["Lisbon", "Kraków", f"Town {n % 500}"]),
            file_favourite=n % 20 == 0,
        )
    files = [(f"/photos/{n // 5000}/Roll {n // 100}/IMG_{n}.jpg".encode(), n) for n in photos]
    store.run("INSERT INTO folders (path) VALUES (?)", b"/photos")
    store.run_many("INSERT INTO files (path, size, modified, photo) VALUES (?, 1, 1, ?)", files)
    store.run_many("INSERT INTO faces (photo, person) VALUES (?, ?)", [(pick.choice(photos), o) for o in owners])


def best(work, runs=3):
    """Return the milliseconds of processor time that the quickest run took."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return round(1000 * min(times))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        store = library._open.store
        with store.transaction():
            fill(store)
        beach = partial(finding.photo_ids, store, finding.compose(store, text="beach"))
        print(f"the first text search, which makes the indexes: {best(beach, 1)} ms")
        for name, terms in SEARCHES.items():
            search = partial(finding.photo_ids, store, finding.compose(store, **terms))
            screen, api = best(search), best(partial(library.find, **terms), 1)
            print(f"{name}: {len(search()):,} photos, {screen} ms for the screen, {api} ms with paths")
        for name, edit in {
            "a favourite": partial(library.set_favourite, [1]),
            "a caption": partial(library.set_caption, [1], "beach"),
            "hiding": partial(library.hide_photos, [2]),
            "a date": partial(library.set_date, [3], 1998),
        }.items():
            edit()
            print(f"the first text search after {name}: {best(beach, 1)} ms")
