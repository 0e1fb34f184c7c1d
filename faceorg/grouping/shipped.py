"""The policies that come with faceorg."""

from functools import cache

from faceorg.grouping.policy import Policy, read_policy
from faceorg.places import bundled


@cache
def shipped_policy() -> Policy:
    return read_policy(bundled("models") / "policy.npz")
