"""Policy files. docs/formats.md has the layout."""

from pathlib import Path

from faceorg.errors import InputError
from faceorg.files import read_arrays, write_arrays
from faceorg.grouping.policies.base import Policy
from faceorg.grouping.policies.default import DefaultPolicy
from faceorg.grouping.policies.paper import PaperPolicy
from faceorg.grouping.policies.storage import flatten, restore

FORMAT = 1
_KINDS: dict[str, type[Policy]] = {"default": DefaultPolicy, "paper": PaperPolicy}


def write_policy(policy: Policy, path: Path) -> None:
    kind = next(name for name, known in _KINDS.items() if type(policy) is known)
    write_arrays(path, {"policy_format": FORMAT, "kind": kind, **flatten(policy)})


def read_policy(path: Path) -> Policy:
    arrays = read_arrays(path, "policy")
    try:
        if str(arrays.get("policy_format", FORMAT)) != str(FORMAT):
            raise ValueError(f"it has format {arrays['policy_format']}, and this faceorg reads {FORMAT}")
        if "policy_format" not in arrays or str(arrays.get("kind")) not in _KINDS:
            raise ValueError("it is not a faceorg policy")
        return restore(_KINDS[str(arrays["kind"])], arrays)
    except ValueError as error:
        raise InputError(f"Cannot read the policy {path}: {error}.") from error
