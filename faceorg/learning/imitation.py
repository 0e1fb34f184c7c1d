"""Stage 1 of He et al. (2018): learn the SVM from its own mistakes.

The SVM plays an album. Each wrong decision becomes an example, and play goes on from the right action.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from faceorg.arrays import Floats, Ints, dense
from faceorg.grouping.classifiers.svm import Svm
from faceorg.grouping.cost import REMOVE, merge_gain
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.paper import PaperPolicy
from faceorg.learning.fitting import fit_svm
from faceorg.progress import Progress, silent


class Checkpoint(NamedTuple):
    albums: int
    """How many this stage has played."""
    policy: PaperPolicy


def arbitrary_svm(features: int) -> Svm:
    """Where imitation starts: it has no support vectors, and never merges."""
    zeros = np.zeros(features, np.float32)
    return Svm(zeros, zeros + 1, np.empty((0, features), np.float32), zeros[:0], -1.0)


def demonstration(policy: PaperPolicy, album: FaceSet) -> tuple[Floats, Ints]:
    """The features of each pair offered when every decision is right, and what merging it gains."""
    episode, truth = Episode(policy, album), dense(album.person)
    features = [policy.svm.support[:0]]
    gains: list[Ints] = [np.empty(0, np.int64)]
    for offered in episode.rounds():
        features.append(offered.features)
        gains.append(merge_gain(episode.state.groups, truth, offered.pairs))
        episode.settle(offered, gains[-1] > 0)
    return np.concatenate(features), np.concatenate(gains)


def imitate(
    policy: PaperPolicy, albums: Sequence[FaceSet], *, exact: bool = False, progress: Progress = silent
) -> Iterator[Checkpoint]:
    """The policy after each refit. The last is the result.

    The paper, and `exact`, keep only mistakes and refit after every album. Those examples are mostly lookalikes and
    mislabelled faces, and the SVM learns them. So by default a tenth of the right decisions are kept too, and
    refits, which take most of the time, wait until the examples have grown by a quarter.
    """
    keep, growth = (0.0, 1.0) if exact else (0.1, 1.25)
    features, gain, weight = policy.svm.support[:0], np.empty(0, np.int64), np.empty(0)
    random, fitted = np.random.default_rng(0), 0
    for done, album in enumerate(albums, 1):
        seen, gains = demonstration(policy, album)
        wrong = (policy.margins(seen) > 0) != (gains > 0)
        kept = wrong | (random.random(len(wrong)) < keep)
        features, gain = np.concatenate([features, seen[kept]]), np.append(gain, gains[kept])
        weight = np.append(weight, np.where(wrong, keep or 1, 1)[kept] * np.where(gains[kept] > 0, 1, REMOVE))
        progress("Imitating", done, len(albums))
        if len(gain) <= growth * fitted and done < len(albums):
            continue
        if (gain > 0).all() or (gain <= 0).all():  # examples of one kind so far: always answer as they do
            policy = replace(policy, svm=replace(policy.svm, bias=1.0 if (gain > 0).all() else -1.0))
        else:
            policy, fitted = replace(policy, svm=fit_svm(features, gain > 0, weight)), len(gain)
        yield Checkpoint(done, policy)
