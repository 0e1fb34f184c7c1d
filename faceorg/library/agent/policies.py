"""The policies that a library has learned. Each is a file in its folder, and none is ever overwritten.

A learned policy is for one network. After a change of pack it is not in use, until the library changes back.
Nor is it in use while a correction that it learned from is undone: the policy that it replaced is.
"""

from dataclasses import replace
from pathlib import Path

from faceorg.errors import InputError
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.default import DefaultPolicy
from faceorg.grouping.policies.files import default_policy, read_policy, write_policy
from faceorg.library.records import Learning
from faceorg.library.store.learning import Lessons
from faceorg.library.store.store import Store


def current_policy(store: Store, face_set: FaceSet) -> DefaultPolicy:
    """Return the policy that decides: `plain_policy`, with the user's caution."""
    return with_caution(plain_policy(store, face_set), store.setting("caution", 0))


def with_caution(policy: DefaultPolicy, caution: float) -> DefaultPolicy:
    return replace(policy, caution=policy.caution + caution) if caution else policy


def plain_policy(store: Store, face_set: FaceSet) -> DefaultPolicy:
    """Return the shipped policy, unless the library uses one that it learned for the network of these faces."""
    if not (number := _chosen_for(store, network_of(face_set))):
        return default_policy(face_set)
    try:
        policy = read_policy(_file(store, number))
    except InputError as error:
        raise InputError(f"{error} `faceorg learn --use 0` goes back to the policy that faceorg came with.") from error
    if not isinstance(policy, DefaultPolicy):
        raise InputError(f"{_file(store, number)} is not the policy that this library learned.")
    return policy


def network_of(face_set: FaceSet) -> str:
    return f"{face_set.model}/{face_set.embedding.shape[1]}"


def library_network(store: Store) -> str:
    return f"{store.setting('model', '')}/{store.embeddings.dimensions()}"


def in_use(store: Store) -> int:
    """Return the attempt whose policy groups the library's faces, or 0 for the policy that faceorg came with."""
    return _chosen_for(store, library_network(store))


def learnings(store: Store) -> list[Learning]:
    """Return every attempt to learn, oldest first."""
    with store.transaction(write=False):
        return store.learnings.all(in_use(store))


def record(store: Store, network: str, policy: DefaultPolicy | None, lessons: Lessons, *figures: float) -> Learning:
    """Note an attempt, and use its policy if it has one. The figures are the fields of `Learning` from `made` on."""
    with store.transaction():
        number = store.learnings.add(network, policy is not None, _chosen_for(store, network), lessons, figures)
        if policy:
            _file(store, number).parent.mkdir(mode=0o700, exist_ok=True)
            write_policy(policy, _file(store, number))
            store.set_setting("policy", number)
        return learnings(store)[-1]


def use(store: Store, number: int) -> None:
    kept = store.learnings.kept()
    if number != 0 and number not in list(kept):
        raise InputError(f"This library has no policy {number!r}.")
    if number != 0 and kept[number] != library_network(store):
        pack = kept[number].rpartition("/")[0]
        raise InputError(f"Policy {number} was learned for the pack {pack!r}. Change back to that pack to use it.")
    if store.learnings.standing(number) != number:
        raise InputError(f"Policy {number} is withdrawn, because a correction that it learned from was undone.")
    store.set_setting("policy", int(number))


def chosen(store: Store) -> int:
    """Return the attempt whose policy was chosen and is not withdrawn, whichever network it is for, or 0."""
    return store.learnings.standing(store.setting("policy", 0))


def _chosen_for(store: Store, network: str) -> int:
    number = chosen(store)
    return number if store.learnings.kept().get(number) == network else 0


def _file(store: Store, number: int) -> Path:
    return store.folder / "policies" / f"{number}.npz"
