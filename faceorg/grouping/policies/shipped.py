"""The policies that come with faceorg."""

from functools import cache
from typing import cast

from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.base import Policy
from faceorg.grouping.policies.default import DefaultPolicy
from faceorg.grouping.policies.files import read_policy
from faceorg.places import bundled


@cache
def shipped(name: str) -> Policy:
    """One of the files in models/."""
    return read_policy(bundled("models") / f"{name}.npz")


def default_policy(album: FaceSet) -> DefaultPolicy:
    """The one that was trained on the album's network if there is one, else the one that adapts to any."""
    known = album.model == "sface" and album.embedding.shape[1] == 128
    return cast(DefaultPolicy, shipped("sface" if known else "any"))
