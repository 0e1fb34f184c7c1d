import numpy as np
import pytest

from faceorg import Library
from faceorg.errors import InputError
from faceorg.library.browsing.listing import among, by_date, by_doubt
from faceorg.library.records import Suggestions
from tests.lookalikes import ANN, BOB, LONE, MAIN, MIXED, SECOND, STRAY, TWIN, make_library


@pytest.fixture
def library(tmp_path):
    make_library(tmp_path / "library")
    with Library(tmp_path / "library") as library:
        yield library


def offered(library, person):
    return sorted(sorted(match.faces) for match in library.suggestions(person).matches)


def test_matches_are_groups_and_lone_faces_of_the_same_person(library):
    assert offered(library, ANN) == [[13, 14, 15], [LONE]]
    assert offered(library, BOB) == []


def test_a_refused_match_is_offered_from_neither_side_until_undone(library):
    [match] = [match for match in library.suggestions(ANN).matches if match.person == TWIN]
    library.answer_match(ANN, match, same=False)
    assert [13, 14, 15] not in offered(library, ANN)
    assert ANN not in [match.person for match in library.suggestions(TWIN).matches]
    library.undo()
    assert [13, 14, 15] in offered(library, ANN)


def test_removed_hidden_dismissed_and_otherwise_named_faces_are_no_matches(library):
    library.remove([1])
    library.dismiss([LONE])
    assert offered(library, ANN) == [[13, 14, 15]]
    library.hide([TWIN])
    assert offered(library, ANN) == []
    library.undo()
    library.rename(TWIN, "Amy")
    assert offered(library, ANN) == []


def test_only_two_people_look_like_two(library):
    split = library.suggestions(MIXED).split
    assert (sorted(split.leaving), sorted(split.staying)) == (SECOND, MAIN)
    assert [person for person in range(1, 25) if library.suggestions(person).split] == [MIXED]


def test_confirmed_faces_are_never_asked_to_leave(library):
    library.confirm(SECOND[:1])
    assert sorted(library.suggestions(MIXED).split.leaving) == MAIN
    library.confirm(MAIN[:1])
    assert library.suggestions(MIXED).split is None


def test_what_the_user_merged_is_not_split_but_a_name_alone_settles_nothing(library):
    library.rename(MIXED, "Max")
    assert library.suggestions(MIXED).split
    assert library.suggestions(library.merge([5, 6])).split is None


def test_keeping_a_person_whole_is_one_free_step(library):
    library.keep_whole(library.suggestions(MIXED).split)
    assert library.suggestions(MIXED).split is None
    assert library.undo().cost == 0
    assert library.suggestions(MIXED).split


def test_confirming_is_free_moves_nothing_and_can_be_undone(library):
    before = library.people()
    library.confirm([1, 13])
    assert [(each.kind, each.cost, each.faces) for each in library.corrections()] == [("confirm", 0, [1, 13])]
    assert (among(library._open, ANN, [1, 2, 13]), library.people()) == ({1: False, 2: True}, before)
    library.undo()
    with pytest.raises(InputError, match="Face 16 belongs to nobody"):
        library.confirm([1, LONE])
    assert not any(face.confirmed for face in library.faces())


def test_the_worst_fit_comes_first_until_it_is_confirmed(library):
    assert list(by_date(library._open, BOB).photos) == list(range(35, 49))
    assert next(iter(by_doubt(library._open, BOB).photos)) == STRAY
    library.confirm([STRAY])
    assert list(by_doubt(library._open, BOB).photos)[-1] == STRAY


@pytest.mark.parametrize("count", [0, 1, 8])
def test_nothing_is_suggested_of_nobody_one_face_or_copies_of_a_face(tmp_path, count):
    with Library(tmp_path / "small") as library:
        if count:
            np.savez(tmp_path / "album.npz", embedding=np.ones((count, 16)))
            library.split(library.import_album(tmp_path / "album.npz"))
        assert library.suggestions(1) == Suggestions([], None)
