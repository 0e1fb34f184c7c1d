import numpy as np
import pytest

from faceorg.errors import InputError
from faceorg.grouping.policies.files import read_policy, write_policy
from faceorg.grouping.policies.shipped import shipped
from faceorg.grouping.policies.storage import flatten


def test_a_policy_survives_its_file(tmp_path):
    write_policy(shipped("paper"), tmp_path / "p.npz")
    np.testing.assert_equal(flatten(read_policy(tmp_path / "p.npz")), flatten(shipped("paper")))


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
