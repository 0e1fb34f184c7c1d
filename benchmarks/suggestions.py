"""How often a split or a match is suggested, and how often rightly: suggestions.py ALBUM.npz...

Splits are tried on true people, and on each merged with a random other and with the other most like them.
Matches are those of the groups that the agent makes.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from faceorg.arrays import unit
from faceorg.exchange.datasets.face_sets import read_face_set
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.policies.files import default_policy
from faceorg.grouping.review.suggestions import LEAST_PART, LIKELY, LOOKS_LIKE_TWO, best_cut, matches

PEOPLE = 20  # of each album


def splits(policy, faces, truth, rng):
    """Yields the case, the chance of its best cut, and the share of its faces on the right side."""
    people, sizes = np.unique(truth[truth >= 0], return_counts=True)
    people, usable = people[sizes >= LEAST_PART], np.ones(len(truth), bool)
    centres = unit(np.stack([faces.weight[truth == one] @ faces.vectors[truth == one] for one in people]))
    likeness = centres @ centres.T - 3 * np.eye(len(people))
    for index in rng.permutation(len(people))[:PEOPLE]:
        one = people[index]
        cases = {"one": one, "two, random": rng.choice(people[people != one])}
        for case, other in {**cases, "two, alike": people[likeness[index].argmax()]}.items():
            person = np.where(truth == other, one, truth)
            if len(rows := np.flatnonzero(person == one)) >= 2 * LEAST_PART:
                cut = best_cut(policy, faces, person, usable, rows)
                right = np.mean(np.isin(rows, cut.smaller) == (truth[rows] == one)) if cut else 0
                yield case, cut.chance if cut else 1, max(right, 1 - right)


def offers(policy, faces, truth, rng):
    """Yields each match's chance, and whether it is right."""
    label = Episode(policy, faces).run()
    groups, sizes = np.unique(label, return_counts=True)
    for group in rng.permutation(groups[sizes > 1])[:PEOPLE]:
        rows = np.flatnonzero(label == group)
        own = commonest(truth[rows])
        for face, chance in zip(*matches(policy, faces, label, np.ones(len(label), bool), rows), strict=True):
            yield chance, own >= 0 and own == commonest(truth[label == label[face]])


def commonest(labels):
    return np.bincount(labels + 1).argmax() - 1


def main(paths):
    cuts, offered, rng = defaultdict(list), [], np.random.default_rng(0)
    for path in paths:
        album = read_face_set(Path(path))
        policy = default_policy(album)
        faces = policy.prepare(album)
        for case, *result in splits(policy, faces, album.person, rng):
            cuts[case].append(result)
        offered += offers(policy, faces, album.person, rng)
    for limit in sorted({0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9, LOOKS_LIKE_TWO}):
        for case, results in cuts.items():
            chance, right = np.array(results).T
            fired = chance < limit
            placed = f", {right[fired].mean():.1%} of faces on the right side" if fired.any() and case != "one" else ""
            print(f"split below {limit}: {case}: {fired.sum()} of {len(fired)} ({fired.mean():.1%}){placed}")
    chance, right = np.array(offered).T
    for limit in sorted({0.05, 0.1, 0.3, 0.5, LIKELY}):
        shown = chance > limit
        print(f"match above {limit}: {right[shown].sum():.0f} of {shown.sum()} right, of {right.sum():.0f} nearby")


if __name__ == "__main__":
    main(sys.argv[1:])
