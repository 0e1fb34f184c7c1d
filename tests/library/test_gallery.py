import numpy as np
import pytest

from faceorg import Library
from faceorg.errors import InputError
from faceorg.library.browsing.browse import Browser


@pytest.fixture
def three(tmp_path):
    """Person 1 has faces 1-3, person 2 has 4-5, person 3 has 6, and 7 is alone."""
    np.savez(tmp_path / "album.npz", embedding=np.random.default_rng(0).normal(size=(7, 16)))
    with Library(tmp_path / "library") as library:
        library.import_album(tmp_path / "album.npz")
        for faces in ([1, 2, 3], [4, 5], [6]):
            library.split(faces)
        yield library


def hidden(library):
    return [person.id for person in library.people() if person.hidden]


def cover(library):
    return Browser(library._open.store).summaries([1])[0].cover


def test_hiding_is_free_and_naming_takes_it_back(three):
    three.hide([1, 2])
    three.hide([2], hidden=False)
    assert [(step.kind, step.cost) for step in three.corrections()[3:]] == [("hide", 0), ("unhide", 0)]
    three.rename(1, "Ann")
    assert hidden(three) == []
    three.undo()
    assert hidden(three) == [1]


def test_a_merge_stays_hidden_only_if_all_were(three):
    three.hide([1, 2])
    three.merge([1, 2])
    assert hidden(three) == [1]
    three.merge([1, 3])
    assert hidden(three) == []


def test_a_chosen_cover_counts_while_it_is_theirs_and_present(three):
    three.set_cover(3)
    assert cover(three) == 3
    three.remove([3])
    assert cover(three) in (1, 2)
    three.undo()
    assert cover(three) == 3
    with three._open.store.transaction():
        three._open.store.run("UPDATE faces SET file_missing = 1 WHERE id = 3")
    assert cover(three) in (1, 2)


def test_only_dismissed_faces_are_brought_back(three):
    three.dismiss([1, 7])
    three.undismiss([1, 2])
    assert (Browser(three._open.store).dismissed(), three.person_of(1), three.person_of(2)) == ([7], None, 1)


def test_bad_ids_change_nothing(three):
    with pytest.raises(InputError, match="belongs to nobody"):
        three.set_cover(7)
    with pytest.raises(InputError, match="no person 9"):
        three.hide([1, 9])
    assert (hidden(three), len(three.corrections())) == ([], 3)
