"""What taking away shared directions is worth, as cost per face and BCubed F: calibration.py ALBUM.npz...

The albums' kinds, which start their file names, are counted apart.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceorg.evaluation.scores import scores
from faceorg.exchange.datasets.face_sets import read_face_set
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.policies.files import default_policy


def variants(policy):
    """Yield the policy as it is, then taking away fewer directions, with a name for each."""
    field = "projection" if policy.projection else "calibrator"
    changes = {"as shipped": {}, "no direction": {"shared_directions": 0}, "one direction": {"shared_directions": 1}}
    for name, change in changes.items():
        yield name, replace(policy, **{field: replace(getattr(policy, field), **change)})


def main(paths):
    results = defaultdict(list)
    for path in paths:
        face_set = read_face_set(path)
        for name, policy in variants(default_policy(face_set)):
            found = scores(face_set.person, Episode(policy, face_set).run())
            for kind in (path.stem.split("-")[0], "all"):
                results[name, kind].append((found.cost, found.f))
    for (name, kind), rows in sorted(results.items()):
        print(f"{name:16} {kind:10} {{:.3f}} / {{:.2f}}".format(*np.mean(rows, axis=0)))


if __name__ == "__main__":
    main(map(Path, sys.argv[1:]))
