"""What an episode needs of a policy."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, Self

from faceorg.arrays import Floats
from faceorg.errors import InputError
from faceorg.grouping.classifiers.predictors import Svm
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.faces import Faces
from faceorg.grouping.groups import Pairs
from faceorg.grouping.state import Method, State


@dataclass(frozen=True, eq=False)
class Policy(ABC):
    model: str
    """The network that it is for; empty if it adapts to any."""
    method: Method
    svm: Svm

    @abstractmethod
    def prepare(self, album: FaceSet) -> Faces:
        """Raises InputError for an album that the policy cannot read."""

    @abstractmethod
    def features(self, state: State, pairs: Pairs) -> Floats:
        """A row per pair."""

    @abstractmethod
    def margins(self, features: Floats) -> Floats:
        """A value per pair: positive to merge, and further from 0 when surer."""

    def using(self, **settings: Any) -> Self:
        """The same policy with other `Method` settings."""
        return replace(self, method=replace(self.method, **settings))

    def _require_dimensions(self, album: FaceSet, size: int) -> None:
        if album.embedding.shape[1] != size:
            raise InputError(
                f"The policy is for embeddings of {size} dimensions, and these have {album.embedding.shape[1]}."
            )
