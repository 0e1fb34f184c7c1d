"""Stage 1 of He et al. (2018): learn the SVM from its own mistakes.

The SVM plays an album. Each wrong decision becomes an example, and play goes on from the right action.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from faceorg.grouping.album import Album, Floats, Ints
from faceorg.grouping.arrays import dense
from faceorg.grouping.cost import merge_gain
from faceorg.grouping.episode import Episode
from faceorg.grouping.policy import Policy
from faceorg.grouping.svm import Svm
from faceorg.learning.fitting import fit_svm
from faceorg.progress import Progress, silent


def arbitrary_svm(features: int) -> Svm:
    """Where imitation starts: it has no support vectors, and never merges."""
    zeros = np.zeros(features, np.float32)
    return Svm(zeros, zeros + 1, np.empty((0, features), np.float32), zeros[:0], -1.0)


def mistakes(policy: Policy, album: Album) -> tuple[Floats, Ints]:
    """The features of each wrong decision, and what merging there gains."""
    episode, truth = Episode(policy, album), dense(album.person)
    features, gains = [policy.svm.support[:0]], [np.empty(0, np.int64)]
    for offered in episode.rounds():
        gain = merge_gain(episode.state.groups, truth, offered.pairs)
        wrong = (policy.margins(offered.features) > 0) != (gain > 0)
        features.append(offered.features[wrong])
        gains.append(gain[wrong])
        episode.settle(offered, gain > 0)
    return np.concatenate(features), np.concatenate(gains)


def imitate(policy: Policy, albums: Sequence[Album], progress: Progress = silent) -> Policy:
    """Refit after each album on all the mistakes so far, each weighed by what it costs."""
    features, gain = policy.svm.support[:0], np.empty(0, np.int64)
    for done, album in enumerate(albums, 1):
        new_features, new_gain = mistakes(policy, album)
        features, gain = np.concatenate([features, new_features]), np.append(gain, new_gain)
        if (gain > 0).all():  # no example against merging yet: try the opposite guess
            policy = replace(policy, svm=replace(policy.svm, bias=1.0))
        elif len(new_gain):
            policy = replace(policy, svm=fit_svm(features, gain > 0, np.where(gain > 0, 1.0, 6.0)))
        progress("Imitating", done, len(albums))
    return policy
