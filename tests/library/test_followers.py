"""Corrections spread: the faces that follow a move, and parting an old merge."""

import numpy as np
import pytest

from faceorg import Library
from faceorg.errors import InputError
from faceorg.library.records import Match
from tests import synthetic

ANN, BO, CY = list(range(1, 31)), list(range(31, 59)), list(range(59, 67))
STRANGERS, NEW_ANN, NEW_BO = [67, 68, 69], [70, 71, 72], [73, 74, 75]


@pytest.fixture(params=[0, 0.7], ids=["strangers", "siblings"])
def library(request, tmp_path):
    """The agent has grouped three people, and the first two are named. More faces of both wait in later.npz."""
    arrays = synthetic.arrays([33, 31, 8], 3)
    later = np.isin(np.arange(75), [30, 31, 32, 61, 62, 63])
    arrays["embedding"][33:64] += request.param * arrays["embedding"][:33].mean(axis=0)
    synthetic.save(tmp_path / "later.npz", arrays, later)
    with Library(tmp_path / "library") as library:
        library.import_album(synthetic.save(tmp_path / "first.npz", arrays, ~later))
        library.group()
        assert [person.faces for person in library.people()] == [ANN, BO, CY]
        library.rename(library.person_of(1), "Ann")
        library.rename(library.person_of(31), "Bo")
        yield library


def merge(library, *faces):
    return library.merge([library.person_of(face) for face in faces])


def more_arrive(library):
    assert library.import_album(library.path.parent / "later.npz") == NEW_ANN + NEW_BO
    library.group()


def faces_with(library, face):
    return next(person.faces for person in library.people() if face in person.faces)


def confirmed(library):
    return [face.id for face in library.faces() if face.confirmed]


def state(library):
    return library.people(), library.faces()


def test_a_split_takes_the_rest_along_unconfirmed_in_one_step(library):
    merge(library, 1, 31)
    library.confirm(BO[-1:])
    before = state(library)
    library.split(BO[:5], "Bo", follow=True)
    library.group()
    assert faces_with(library, 31) == BO[:-1]
    assert confirmed(library) == BO[:5] + BO[-1:]
    library.undo()
    assert state(library) == before


def test_nothing_follows_part_of_one_person(library):
    library.add(STRANGERS[:1], library.person_of(1))
    library.split(ANN[:5], follow=True)
    assert faces_with(library, 1) == ANN[:5]
    assert library.suggestions(library.person_of(6)).followers is None


def test_nothing_follows_junk_even_from_a_mixed_person(library):
    library.add(STRANGERS, ann := merge(library, 1, 31))
    library.remove(STRANGERS)
    assert library.suggestions(ann).followers is None


@pytest.mark.parametrize("way", ["remove", "split", "add"])
def test_followers_are_offered_and_those_left_out_stay(library, way):
    ann = merge(library, 1, 31)
    if way == "add":
        library.add(BO[1:5], library.split(BO[:1]))
    else:
        getattr(library, way)(BO[:5])
    offer = library.suggestions(ann).followers
    assert (sorted(offer.faces), sorted(offer.leaders)) == (BO[5:], BO[:5])
    with pytest.raises(InputError, match="not one of the followers"):
        library.follow(offer, [1])
    assert library.follow(offer, BO[-2:]) == library.person_of(31)
    assert faces_with(library, 31) == BO[:-2]
    assert set(confirmed(library)) <= set(BO[:5])
    assert library.suggestions(ann).followers is None
    with pytest.raises(InputError, match="corrected since"):
        library.follow(offer)
    library.undo()
    assert library.suggestions(ann).followers == offer


@pytest.mark.parametrize(("since", "face"), [("confirm", BO[-1]), ("dismiss", BO[-1]), ("dismiss", BO[0])])
def test_an_old_offer_never_overrules_a_later_correction(library, since, face):
    ann = merge(library, 1, 31)
    library.remove(BO[:5])
    offer = library.suggestions(ann).followers
    getattr(library, since)([face])
    before = state(library)
    with pytest.raises(InputError, match="corrected since"):
        library.follow(offer)
    assert state(library) == before


def test_review_asks_about_followers_first_and_once(library):
    ann = merge(library, 1, 31)
    library.split(BO[:5])
    question = library.next_question()
    assert (question.source, len(question.candidates)) == (ann, 12)
    library.answer(question, [0], instead={1: "Di"}, not_faces=[2])
    assert faces_with(library, 1) == sorted(ANN + question.candidates[0])
    assert faces_with(library, question.candidates[1][0]) == sorted(question.candidates[1])
    assert len(faces_with(library, 31)) == len(BO) - 6
    assert getattr(library.next_question(), "source", None) is None


def test_unmerge_keeps_later_work_and_sorts_the_new_faces(library):
    bo = library.person_of(31)
    ann = merge(library, 1, 31)
    more_arrive(library)
    library.add(NEW_ANN + NEW_BO[:1], ann)
    library.remove(BO[-1:])
    library.rename(ann, "Anna")
    library.confirm(BO[:2])
    before = state(library)
    assert library.unmerge(ann) == bo
    after = state(library)
    assert [(p.id, p.name, p.faces) for p in library.people()[:2]] == [
        (ann, "Anna", ANN + NEW_ANN + NEW_BO[:1]),
        (bo, "Bo", BO[:-1] + NEW_BO[1:]),
    ]
    assert confirmed(library) == NEW_ANN + NEW_BO[:1]
    assert library.suggestions(ann).followers.faces == NEW_BO[:1]
    library.undo()
    assert state(library) == before
    library.redo()
    assert state(library) == after
    assert library.follow(library.suggestions(ann).followers) == library.person_of(NEW_BO[0]) == bo


def test_unmerge_goes_back_through_the_merges(library):
    before, (ann, bo, cy) = library.people(), map(library.person_of, (1, 31, 59))
    merge(library, 31, 59)
    merge(library, 1, 31)
    assert [library.unmerge(ann), library.unmerge(bo)] == [bo, cy]
    assert library.people() == before
    with pytest.raises(InputError, match="Ann has no merge"):
        library.unmerge(ann)


def test_undoing_an_unmerge_takes_newer_faces_along(library):
    library.unmerge(merge(library, 1, 31))
    more_arrive(library)
    parted = state(library)
    library.undo()
    assert faces_with(library, 1) == ANN + BO + NEW_ANN + NEW_BO
    library.redo()
    assert state(library) == parted


def test_unmerge_parts_an_answer_and_the_agent_leaves_it_so(library):
    before, ann, cy = library.people(), library.person_of(1), library.person_of(59)
    library.answer_match(ann, Match(CY, cy, 0.5), same=True)
    assert faces_with(library, 1) == ANN + CY
    assert library.unmerge(ann) == cy
    assert library.people() == before
    more_arrive(library)
    assert faces_with(library, 59) == CY


def test_unmerge_takes_back_a_birth_date_that_the_merge_passed_on(library):
    library.set_born(library.person_of(31), 1990)
    before = library.people()
    library.unmerge(merge(library, 1, 31))
    assert library.people() == before
