"""How often names without boxes name the right group: name_hints.py ALBUM.npz ...

Each labelled album is grouped, and its photos get simulated tags. A group counts as whoever most of its faces are.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from faceorg.library.agent.regroup import regroup
from faceorg.library.importing import hints
from faceorg.library.importing.album_files import import_album
from faceorg.library.open_library import OpenLibrary
from faceorg.library.review.suggestions import suggested_names
from faceorg.progress import silent

# The shares of people who are never tagged, of tags that are left out, of tags that are wrong,
# and of photos that list someone whose face was not found. Noisy tags also list a pet with its owner.
NOISE = {"clean": (0, 0, 0, 0), "noisy": (0.3, 0.2, 0.03, 0.1)}


def simulated_tags(photos, who, noise, random):
    untagged, left_out, wrong, unseen = noise
    known = [person for person in np.unique(who[who >= 0]).tolist() if random.random() >= untagged]
    owner, tags = random.choice(known), {photo: [] for photo in photos}
    for photo, person in zip(photos, who.tolist(), strict=True):
        if person in known and random.random() >= left_out:
            tags[photo].append(str(random.choice(known) if random.random() < wrong else person))
        if unseen and person == owner and random.random() < 0.5:
            tags[photo].append("pet")
    for names in tags.values():
        if random.random() < unseen:
            names.append(str(random.choice(known)))
    return tags


def measure(path, noise):
    who, counts = np.load(path)["person"], Counter()
    with tempfile.TemporaryDirectory() as folder, OpenLibrary(Path(folder)) as library:
        store = library.store
        truth = dict(zip(import_album(store, path), map(str, who), strict=True))
        regroup(store, library.agent, silent)
        tags = simulated_tags([face.photo for face in store.faces.records()], who, noise, np.random.default_rng(0))
        with store.transaction():
            for photo, names in tags.items():
                hints.note_names(store, photo, names)
        hints.settle(library, silent)
        listed = Counter(name for names in tags.values() for name in set(names) - {"pet"})
        wanted, named, reached = {name for name in listed if listed[name] >= 3}, store.people.names(), set()
        for person, faces in store.faces.by_person().items():
            [(name, _)] = Counter(map(truth.get, faces)).most_common(1)
            given = [named[person]] if person in named else suggested_names(library, person)
            kind = "named" if person in named else "suggested"
            counts.update({kind: bool(given), f"{kind} rightly": given[:1] == [name]})
            reached |= {name} & {*given}
            counts["found"] += named.get(person) == name and name in wanted
    return counts + Counter(wanted=len(wanted), reached=len(reached & wanted))


if __name__ == "__main__":
    for label, shares in NOISE.items():
        total = sum((measure(Path(path), shares) for path in sys.argv[1:]), Counter())
        print(
            f"{label}: {total['named rightly']} of {total['named']} names given are right; "
            f"{total['suggested rightly']} of {total['suggested']} first suggestions are right. "
            f"Of {total['wanted']} people listed three times, {total['found']} are named, "
            f"and {total['reached']} named or suggested."
        )
