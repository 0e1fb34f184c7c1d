import numpy as np
import pytest

from faceorg import FaceorgError, Library
from faceorg.library.agent.snapshot import Snapshot
from tests import synthetic


def state(library):
    return [(face.id, face.person, face.confirmed) for face in library.faces()]


@pytest.fixture
def scattered(tmp_path, family):
    """`family` before the agent has run: Ann has faces 1-3, and all others are on their own."""
    with Library(tmp_path / "library") as library:
        library.import_album(synthetic.save(tmp_path / "family.npz", family))
        library.split([1, 2, 3], "Ann")
        yield library


def questions(library, truth):
    """Answer truthfully to the end, and give each question."""
    while question := library.next_question():
        owner = truth[question.anchor[0] - 1]
        library.answer(question, [i for i, faces in enumerate(question.candidates) if truth[faces[0] - 1] != owner])
        yield question


def test_an_empty_or_finished_library_has_no_question(tmp_path, grouped):
    assert grouped.next_question() is None
    with Library(tmp_path / "empty") as empty:
        assert empty.next_question() is None
        assert empty.learn() is None


def test_one_answer_settles_the_faces_nearby_and_is_one_undo_step(scattered):
    before, question = state(scattered), scattered.next_question()
    scattered.answer(question)
    person = scattered.person_of(question.anchor[0])
    faces = next(each.faces for each in scattered.people() if each.id == person)
    assert faces in (list(range(1, 9)), list(range(9, 15)), list(range(15, 19)))
    assert (scattered.corrections()[-1].kind, scattered.corrections()[-1].cost) == ("answer", len(question.candidates))
    scattered.undo()
    assert state(scattered) == before
    assert scattered.next_question().candidates == question.candidates


@pytest.mark.parametrize("seed", range(3))
def test_review_reaches_the_truth_and_never_asks_twice(tmp_path, seed):
    album = synthetic.arrays([12, 9, 5, 2], 6, noise=0.9, seed=seed)
    with Library(tmp_path / "library") as library:
        faces = library.import_album(synthetic.save(tmp_path / "album.npz", album))
        asked = [
            (frozenset(faces), album["person"][question.anchor[0] - 1])
            for question in questions(library, album["person"])
            for faces in question.candidates
        ]
        labels = [library.person_of(face) or -1 for face in faces]
    assert len(asked) == len(set(asked))
    assert synthetic.partition(labels) == synthetic.partition(album["person"])


def test_a_wrong_face_inside_a_named_person_is_found(tmp_path, family):
    with Library(tmp_path / "library") as library:
        library.import_album(synthetic.save(tmp_path / "family.npz", family))
        library.group()
        with library._open.store.transaction():  # as the agent might have done
            library._open.store.run("UPDATE faces SET person = ? WHERE id = 19", library.person_of(1))
        library.rename(library.person_of(1), "Ann")
        question = library.next_question()
        assert (question.candidates, question.inside, sorted(question.anchor)) == ([[19]], [True], list(range(1, 9)))
        library.answer(question, rejected=[0])
        assert (library.person_of(19), library.corrections()[-1].cost) == (None, 6)


def test_a_refusal_outlives_a_restart_and_a_merge(grouped):
    half = grouped.split([1, 2, 3])
    rest = grouped.split([4, 5, 6, 7, 8])
    grouped.undo()
    assert grouped.next_question() is None  # the split implies the answer
    grouped.redo()
    grouped.merge([grouped.person_of(9), rest])
    with Library(grouped.path) as again:
        asked = again.next_question()
        assert asked is None or half not in (asked.person, *(again.person_of(faces[0]) for faces in asked.candidates))


def test_two_named_people_are_never_asked_about(scattered):
    scattered.split([4, 5, 6, 7, 8], "Ann's twin")
    for question in questions(scattered, np.repeat([0, 1, 2, 3, 4, 5], [8, 6, 4, 1, 1, 1])):
        assert min(question.anchor) > 8


def test_a_candidate_can_be_someone_else_or_no_face(scattered):
    scattered.split([9], "Bo")
    scattered.split([15, 16, 17, 18])
    question = next(q for q in iter(scattered.next_question, None) if 1 in q.anchor or scattered.skip(q))
    (first,), (second,), (third,), (fourth,), *_ = question.candidates
    scattered.answer(question, instead={0: scattered.person_of(9), 1: "Cy", 3: "Cy"}, not_faces=[2])
    names = {face: person.name for person in scattered.people() for face in person.faces}
    assert (names[first], names[second]) == ("Bo", "Cy")
    assert scattered.person_of(second) == scattered.person_of(fourth)
    assert scattered.faces([third]) == []
    scattered.group()
    assert scattered.person_of(third) is None
    scattered.undo()
    assert len(scattered.faces([third])) == 1


def test_a_skipped_question_waits_until_it_is_called_back(scattered):
    question = scattered.next_question()
    scattered.skip(question)
    with Library(scattered.path) as again:
        assert not [faces for faces in again.next_question().candidates if faces in question.candidates]
        assert again.unskip() == len(question.candidates)
        assert again.next_question() == question


def test_a_stale_question_or_a_wrong_index_changes_nothing(scattered):
    question = scattered.next_question()
    with pytest.raises(FaceorgError, match="no candidate 12"):
        scattered.answer(question, rejected=[12])
    scattered.answer(question)
    after = state(scattered)
    with pytest.raises(FaceorgError, match="corrected since"):
        scattered.answer(question, rejected=[0])
    assert state(scattered) == after


def test_the_agent_catches_up_with_other_writers_and_with_a_failed_write(grouped):
    store, agent = grouped._open.store, grouped._open.agent
    view = agent.view(store)
    with pytest.raises(KeyError), store.transaction():
        store.run("UPDATE faces SET person = NULL")
        assert (agent.snapshot(store, view).person < 0).all()
        raise KeyError
    with Library(grouped.path) as other:
        other.split([1, 19], "Ann")
        other.dismiss([9])
    with store.transaction():
        store.run("DELETE FROM embeddings WHERE face = 20")
        store.run("DELETE FROM faces WHERE id = 20")
    kept, read = agent.snapshot(store, view), Snapshot.read(store, view.ids)
    assert {name: np.asarray(column).tolist() for name, column in vars(kept).items()} == {
        name: np.asarray(column).tolist() for name, column in vars(read).items()
    }
    assert kept.ids[~kept.counts].tolist() == [9, 20]
