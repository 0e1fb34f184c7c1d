"""What an episode needs of a policy."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

from faceorg.arrays import Floats
from faceorg.errors import InputError
from faceorg.grouping.classifiers.predictors import Svm
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.groups import Pairs
from faceorg.grouping.state import EpisodeSettings, State


@dataclass(frozen=True, eq=False)
class Policy(ABC):
    model: str
    """The network that it is for; empty if it adapts to any."""
    settings: EpisodeSettings
    svm: Svm

    @abstractmethod
    def prepare(self, face_set: FaceSet) -> PreparedFaces:
        """Raises InputError for an album that the policy cannot read."""

    @abstractmethod
    def features(self, state: State, pairs: Pairs) -> Floats:
        """A row per pair."""

    @abstractmethod
    def margins(self, features: Floats) -> Floats:
        """A value per pair: positive to merge, and further from 0 when surer."""

    method = property(lambda self: self.settings)  # TRANSITION

    def using(self, **changes: Any) -> Self:
        """The same policy with other `EpisodeSettings` settings."""
        return replace(self, settings=replace(self.settings, **changes))

    def _require_dimensions(self, face_set: FaceSet, size: int) -> None:
        if face_set.embedding.shape[1] != size:
            raise InputError(
                f"The policy is for embeddings of {size} dimensions, and these have {face_set.embedding.shape[1]}."
            )
