"""The policies that a library has learned. Each is a file in its folder, and none is ever overwritten."""

from dataclasses import replace
from pathlib import Path

from faceorg.errors import InputError
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.default import DefaultPolicy
from faceorg.grouping.policies.files import read_policy, write_policy
from faceorg.grouping.policies.shipped import default_policy
from faceorg.library.records import Learning
from faceorg.library.store.database import Catalogue

_FIELDS = "made, examples, held_out, cost_before, cost_after, more_merges, fewer_merges"


def current_policy(catalogue: Catalogue, album: FaceSet) -> DefaultPolicy:
    """The one that decides: `plain_policy`, with the user's caution."""
    return with_caution(plain_policy(catalogue, album), catalogue.setting("caution", 0))


def with_caution(policy: DefaultPolicy, caution: float) -> DefaultPolicy:
    return replace(policy, caution=policy.caution + caution) if caution else policy


def plain_policy(catalogue: Catalogue, album: FaceSet) -> DefaultPolicy:
    """The shipped one, unless the library uses one that it learned for the album's network."""
    number = catalogue.setting("policy", 0)
    if not catalogue.value("SELECT 1 FROM learnings WHERE id = ? AND network = ?", number, network_of(album)):
        return default_policy(album)
    try:
        policy = read_policy(_file(catalogue, number))
    except InputError as error:
        raise InputError(f"{error} `faceorg learn --use 0` goes back to the policy that faceorg came with.") from error
    if not isinstance(policy, DefaultPolicy):
        raise InputError(f"{_file(catalogue, number)} is not the policy that this library learned.")
    return policy


def network_of(album: FaceSet) -> str:
    return f"{album.model}/{album.embedding.shape[1]}"


def learnings(catalogue: Catalogue) -> list[Learning]:
    """Oldest first."""
    current = catalogue.setting("policy", 0)
    rows = catalogue.rows(f"SELECT id, kept, {_FIELDS} FROM learnings ORDER BY id")
    return [Learning(number, bool(kept), number == current, *rest) for number, kept, *rest in rows]


def record(catalogue: Catalogue, network: str, policy: DefaultPolicy | None, last: int, *figures: float) -> Learning:
    """Note an attempt with the last correction that it saw and its `_FIELDS`, and use its policy if there is one."""
    with catalogue.transaction():
        columns = f"network, kept, last_correction, {_FIELDS}"
        sql = f"INSERT INTO learnings ({columns}) VALUES (?, ?, ?{', ?' * len(figures)})"
        number = catalogue.run(sql, network, policy is not None, last, *figures)
        if policy:
            _file(catalogue, number).parent.mkdir(mode=0o700, exist_ok=True)
            write_policy(policy, _file(catalogue, number))
            catalogue.set_setting("policy", number)
        return learnings(catalogue)[-1]


def use(catalogue: Catalogue, number: int) -> None:
    if number != 0 and number not in [learning.id for learning in learnings(catalogue) if learning.kept]:
        raise InputError(f"This library has no policy {number!r}.")
    catalogue.set_setting("policy", int(number))


def _file(catalogue: Catalogue, number: int) -> Path:
    return catalogue.folder / "policies" / f"{number}.npz"
