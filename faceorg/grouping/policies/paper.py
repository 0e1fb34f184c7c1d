"""The policy of He et al. (2018): an RBF SVM on 22 features."""

from dataclasses import dataclass, replace

from faceorg.grouping.album import Album, Floats
from faceorg.grouping.arrays import sigmoid
from faceorg.grouping.faces import Faces
from faceorg.grouping.features import paper_features
from faceorg.grouping.groups import Pairs
from faceorg.grouping.policies.base import Policy
from faceorg.grouping.quality import Linear
from faceorg.grouping.state import State


@dataclass(frozen=True, eq=False)
class PaperPolicy(Policy):
    quality: Linear

    def prepare(self, album: Album) -> Faces:
        self._require_dimensions(album, len(self.quality.unmeasured) - 2)
        return replace(Faces.plain(album), quality=sigmoid(self.quality(album)[:, 0]))

    def features(self, state: State, pairs: Pairs) -> Floats:
        return paper_features(state.groups, pairs, self.method.sample)

    def margins(self, features: Floats) -> Floats:
        return self.svm.decision(features)
