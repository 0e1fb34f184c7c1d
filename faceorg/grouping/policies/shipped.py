"""The policies that come with faceorg."""

from functools import cache

from faceorg.grouping.album import Album
from faceorg.grouping.policies.base import Policy
from faceorg.grouping.policies.files import read_policy
from faceorg.places import bundled


@cache
def shipped(name: str) -> Policy:
    """One of the files in models/."""
    return read_policy(bundled("models") / f"{name}.npz")


def default_policy(album: Album) -> Policy:
    return shipped("paper")
