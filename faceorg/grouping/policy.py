"""The learned part of the agent: it sees a pair of groups, and says merge or not."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from faceorg.errors import InputError
from faceorg.files import read_arrays, write_arrays
from faceorg.grouping.album import Album, Floats
from faceorg.grouping.arrays import dense, sigmoid, unit
from faceorg.grouping.faces import Faces
from faceorg.grouping.features import paper_features
from faceorg.grouping.groups import Pairs
from faceorg.grouping.method import Method
from faceorg.grouping.quality import Quality
from faceorg.grouping.state import State
from faceorg.grouping.storage import flatten, restore
from faceorg.grouping.svm import Svm

FORMAT = 1


@dataclass(frozen=True, eq=False)
class Policy:
    model: str
    """The network that it was trained on."""
    method: Method
    quality: Quality
    svm: Svm

    def prepare(self, album: Album) -> Faces:
        size = len(self.quality.unmeasured) - 2
        if album.embedding.shape[1] != size:
            raise InputError(
                f"The policy is for the {size} dimensions of {self.model}, not {album.embedding.shape[1]}."
            )
        quality = sigmoid(self.quality.logits(album)).astype(np.float32)
        return Faces(unit(album.embedding), quality, np.ones(len(album), np.float32), dense(album.photo))

    def features(self, state: State, pairs: Pairs) -> Floats:
        return paper_features(state.groups, pairs, self.method.sample)

    def margins(self, features: Floats) -> Floats:
        """Positive for merge."""
        return self.svm.decision(features)


def write_policy(policy: Policy, path: Path) -> None:
    write_arrays(path, {"policy_format": FORMAT, **flatten(policy)})


def read_policy(path: Path) -> Policy:
    arrays = read_arrays(path, "policy")
    try:
        if "policy_format" not in arrays:
            raise ValueError("it is not a faceorg policy")
        if arrays["policy_format"] != FORMAT:
            raise ValueError(f"it has format {arrays['policy_format']}, and this faceorg reads {FORMAT}")
        return restore(Policy, arrays)
    except ValueError as error:
        raise InputError(f"Cannot read the policy {path}: {error}.") from error
