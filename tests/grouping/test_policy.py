from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from faceorg.errors import InputError
from faceorg.grouping.policies.files import KEYS, read_policy, shipped, write_policy
from faceorg.grouping.policies.storage import flatten, restore


def test_a_policy_survives_its_file(tmp_path):
    write_policy(shipped("paper"), tmp_path / "p.npz")
    np.testing.assert_equal(flatten(read_policy(tmp_path / "p.npz"), KEYS), flatten(shipped("paper"), KEYS))


@pytest.mark.parametrize(
    "damage, cause",
    [
        ({"policy_format": 99}, "format 99"),
        ({"policy_format": None}, "not a faceorg policy"),
        ({"svm.support": None}, "'svm.support' is missing"),
        ({"svm.bias": np.nan}, "NaN"),
    ],
)
def test_a_damaged_policy_is_refused_by_name(tmp_path, damage, cause):
    write_policy(shipped("paper"), tmp_path / "p.npz")
    arrays = dict(np.load(tmp_path / "p.npz")) | damage
    np.savez(tmp_path / "bad.npz", **{name: array for name, array in arrays.items() if array is not None})
    with pytest.raises(InputError, match=f"bad.npz.*{cause}"):
        read_policy(tmp_path / "bad.npz")


@pytest.mark.parametrize(
    ("name", "added"),
    [
        ("policy.npz", {"gauge.shared_directions": 0}),
        ("paper.npz", {}),
        ("library/policies/1.npz", {"space.shared_directions": 0}),
    ],
)
def test_a_released_policy_is_written_again_with_every_key_and_value(tmp_path, name, added):
    """A later key is written too, with the value that switches its step off."""
    released = Path(__file__).parents[1] / "formats" / "1" / name
    write_policy(read_policy(released), tmp_path / "again.npz")
    np.testing.assert_equal(dict(np.load(tmp_path / "again.npz")), dict(np.load(released)) | added)


@dataclass
class Renamed:
    new_name: float = 0.0


def test_a_renamed_field_keeps_its_key():
    keys = {Renamed: {"new_name": "old_name"}}
    assert restore(Renamed, {"old_name": np.asarray(2.5)}, keys) == Renamed(2.5)
    assert flatten(Renamed(2.5), keys) == {"old_name": 2.5}


def test_a_field_renamed_without_its_entry_fails_rather_than_resets():
    with pytest.raises(TypeError, match="new_name"):
        restore(Renamed, {"old_name": np.asarray(2.5)}, {Renamed: {"old_name": "old_name"}})
