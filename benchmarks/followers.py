"""How many faces follow five that are moved out of a person, rightly and wrongly: followers.py ALBUM.npz...

The albums' kinds, which start their file names, are counted apart.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from faceorg.arrays import unit
from faceorg.exchange.datasets.face_sets import read_face_set
from faceorg.grouping.policies.files import default_policy
from faceorg.grouping.review.followers import find_followers

PEOPLE = 12  # of each album
MOVED = 5
LEAST_FACES = 8


def cases(faces, truth, rng):
    """Yield each case's name, the rows of its person, the rows that are moved, and those that should follow."""
    people, sizes = np.unique(truth[truth >= 0], return_counts=True)
    people = people[sizes >= LEAST_FACES]
    if len(people) < 2:
        return
    centres = unit(np.stack([faces.weight[truth == one] @ faces.vectors[truth == one] for one in people]))
    similarity, junk = centres @ centres.T - 3 * np.eye(len(people)), np.flatnonzero(truth < 0)
    for index in rng.permutation(len(people))[:PEOPLE]:
        own = rng.permutation(np.flatnonzero(truth == people[index]))
        others = {"random": rng.choice(np.delete(people, index)), "most alike": people[similarity[index].argmax()]}
        for name, other in others.items():
            yield f"two people, {name}", np.append(own, np.flatnonzero(truth == other)), own[:MOVED], own[MOVED:]
        yield "one person, any five", own, own[:MOVED], []
        oddest = faces.vectors[own[(faces.vectors[own] @ centres[index]).argmin()]]
        yield "one person, the oddest five", own, own[np.argsort(-faces.vectors[own] @ oddest)[:MOVED]], []
        strays = junk[np.argsort(-faces.vectors[junk] @ centres[index])[:MOVED]]
        yield "strangers and junk removed", np.append(own, strays), strays, []


def main(paths):
    results, rng = defaultdict(list), np.random.default_rng(0)
    for path in map(Path, paths):
        album = read_face_set(path)
        policy = default_policy(album)
        faces, usable = policy.prepare(album), np.ones(len(album), bool)
        for name, rows, moved, wanted in cases(faces, album.person, rng):
            person, rest = album.person.copy(), np.setdiff1d(rows, moved)
            person[rest], person[moved] = person.max() + 1, -1
            found = find_followers(policy, faces, person, usable, moved, rest)
            right = np.isin(found.followers if found else [], wanted)
            results[name, path.stem.split("-")[0]].append((len(right) > 0, right.sum(), len(wanted), (~right).sum()))
    for (name, kind), rows in sorted(results.items()):
        some, right, wanted, wrong = np.sum(rows, axis=0)
        print(f"{name}, {kind}: followers in {some} of {len(rows)}; {right} of {wanted} right faces, and {wrong} wrong")


if __name__ == "__main__":
    main(sys.argv[1:])
