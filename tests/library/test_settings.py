import pytest

from faceorg import Library
from faceorg.errors import InputError


def test_one_pattern_is_not_taken_for_a_list_of_letters(tmp_path):
    with Library(tmp_path / "library") as library:
        library.set_exclusions(["*.png", tmp_path / "Private"])
        with pytest.raises(InputError, match="as a list"):
            library.set_exclusions("*.gif")
        assert library.exclusions() == ["*.png", str(tmp_path / "Private")]


@pytest.mark.parametrize("caution", ["1", None])
def test_caution_must_be_a_number(tmp_path, caution):
    with Library(tmp_path / "library") as library:
        with pytest.raises(InputError, match="Caution must be"):
            library.set_caution(caution)
        assert library.caution() == 0
