"""The agent as a scikit-learn clusterer."""

from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from faceorg.arrays import Ints, numbered
from faceorg.errors import InputError
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.base import Policy
from faceorg.grouping.policies.files import default_policy, read_policy
from faceorg.grouping.recommenders import RECOMMENDERS


class FaceGrouper(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Group face embeddings into people with the merge agent. Memory grows in step with the faces.

    Parameters
    ----------
    model : str, optional
        The network that made the embeddings, such as "sface". Any other name, or none, gets the policy that adapts.
    recommender : str, optional
        "hierarchical", "gdl", "k-means", "rank-order", "density-peaks" or "random". By default, the policy's own.
    policy : path, optional
        A file from `faceorg train`, in place of the policy that comes with faceorg.

    Attributes
    ----------
    labels_ : ndarray of shape (n_faces,)
        People are numbered from 0, largest first. A face on its own has -1.
    n_features_in_ : int
    """

    labels_: Ints

    def __init__(
        self, *, model: str | None = None, recommender: str | None = None, policy: str | PathLike[str] | None = None
    ) -> None:
        self.model = model
        self.recommender = recommender
        self.policy = policy

    def fit(
        self,
        X: ArrayLike,
        y: object = None,
        *,
        box: ArrayLike | None = None,
        landmarks: ArrayLike | None = None,
        score: ArrayLike | None = None,
        photo: ArrayLike | None = None,
        taken: ArrayLike | None = None,
    ) -> Self:
        """Group the faces, and set `labels_`.

        `X` is N × D: the network's output for each face, not normalised. The keyword arguments are the other columns of
        an album file, and `y` is ignored.
        """
        self._check_parameters()
        try:
            embedding = validate_data(self, X, dtype=[np.float32, np.float64])
            face_set = FaceSet.of(
                embedding, self.model or "", box=box, landmarks=landmarks, score=score, photo=photo, taken=taken
            )
        except ValueError as error:
            raise InputError(str(error)) from error
        self.labels_ = numbered(Episode(self._policy_for(face_set), face_set).run())
        return self

    def _check_parameters(self) -> None:
        if not isinstance(self.model, str | None):
            raise InputError(f"model must be a network's name or None, not {self.model!r}")
        if self.recommender not in (None, *RECOMMENDERS):
            raise InputError(f"recommender must be one of {', '.join(RECOMMENDERS)}, not {self.recommender!r}")
        if not isinstance(self.policy, str | PathLike | None):
            raise InputError(f"policy must be a file's path or None, not {self.policy!r}")

    def _policy_for(self, face_set: FaceSet) -> Policy:
        policy = default_policy(face_set) if self.policy is None else read_policy(Path(self.policy))
        if policy.model and face_set.model and policy.model != face_set.model:
            raise InputError(f"The policy is for embeddings from {policy.model}, and these are from {face_set.model}.")
        return policy.using(recommender=self.recommender) if self.recommender else policy
