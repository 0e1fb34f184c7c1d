"""The agent on odd face sets, beside a tuned threshold: edges.py ALBUMS_DIR

The odd face sets are cut from the labelled album files in the folder. The threshold is average linkage with a filter on
the detector's score, tuned on the whole face sets.
"""

import sys
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

from faceorg.evaluation.scores import scores
from faceorg.exchange.datasets.face_sets import read_face_set
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.files import default_policy


def thresholder(face_set, least_score):
    good = ~(face_set.score < least_score)
    tree = linkage(pdist(face_set.embedding[good], "cosine"), "average") if good.sum() > 1 else None

    def cut(distance):
        labels = np.full(len(face_set), -1)
        if tree is not None:
            labels[good] = fcluster(tree, distance, "distance")
        return labels

    return cut


def tuned(face_sets):
    distances = np.median(pdist(face_sets[0].embedding[:500], "cosine")) * np.linspace(0.2, 0.8, 25)
    costs = dict.fromkeys(product((0, 0.7, 0.8, 0.85), distances), 0)
    for face_set, least in product(face_sets, (0, 0.7, 0.8, 0.85)):
        cut = thresholder(face_set, least)
        for distance in distances:
            costs[least, distance] += scores(face_set.person, cut(distance)).cost
    return min(costs, key=costs.get)


def odd(face_set, random):
    people, sizes = np.unique(face_set.person[face_set.person >= 0], return_counts=True)
    largest = people[np.argsort(-sizes)]
    one_each = np.unique(
        np.where(face_set.person < 0, -1 - np.arange(len(face_set)), face_set.person), return_index=True
    )[1]
    few = np.flatnonzero(np.isin(face_set.person, largest[:3]))
    twice = face_set[np.tile(np.arange(len(face_set)), 2)]
    twice = replace(twice, photo=twice.photo + np.repeat([0, twice.photo.max() + 1], len(face_set)))
    copies = np.where(twice.person < 0, twice.person.max() + 1 + np.tile(np.arange(len(face_set)), 2), twice.person)
    turn = np.linalg.qr(random.normal(size=(300, face_set.embedding.shape[1])))[0].T.astype(np.float32)
    return {
        "one person": face_set[face_set.person == largest[0]],
        "two people": face_set[np.isin(face_set.person, largest[:2])],
        "ten faces": face_set[random.permutation(few)[:10]],
        "ten faces at random": face_set[random.permutation(len(face_set))[:10]],
        "nearly all strangers": face_set[np.union1d(one_each, np.flatnonzero(face_set.person == largest[0])[:5])],
        "exact duplicates": replace(twice, person=copies),
        "embeddings alone": FaceSet.of(face_set.embedding, person=face_set.person),
        "300 dimensions, no name": replace(face_set, embedding=face_set.embedding @ turn, model="unheard-of"),
    }


def main(folder):
    face_sets = [read_face_set(path) for path in sorted(folder.glob("*.npz"))]
    least, distance = tuned(face_sets)
    costs = {}
    for face_set in face_sets:
        for name, part in odd(face_set, np.random.default_rng(0)).items():
            found = Episode(default_policy(part), part).run(), thresholder(part, least)(distance)
            costs.setdefault(name, []).append([scores(part.person, labels).cost for labels in found])
    print(f"{'Cost per face':26}{'faceorg':>9}{'threshold':>11}")
    for name, rows in costs.items():
        print("{:26}{:9.3f}{:11.3f}".format(name, *np.mean(rows, axis=0)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
