import numpy as np
import pytest

from faceorg import FaceorgError, Library
from faceorg.cli import main
from faceorg.library.agent.examples import load_examples
from tests import synthetic


def examples(library):
    return load_examples(library._open.store, library._open.agent.view(library._open.store)).examples


def lookalikes(seed, pairs=16):
    """Pairs of twins, a face each, whom the shipped policy takes for one person."""
    return synthetic.arrays([2] * pairs, noise=0.85, seed=seed)


def test_each_correction_gives_examples_and_undo_withdraws_them(grouped):
    ann, bo = grouped.person_of(1), grouped.person_of(9)
    steps = [
        (lambda: grouped.add([19], ann), [(True, 1)]),
        (lambda: grouped.remove([2, 3]), [(False, 6), (False, 6)]),
        (lambda: grouped.add([4], bo), [(True, 1), (False, 6)]),
        (lambda: grouped.split([9, 10]), [(False, 13)]),
        (lambda: grouped.merge([ann, grouped.person_of(15)]), [(True, 1)]),
        (lambda: grouped.rename(ann, "Ann"), []),
    ]
    expected = []
    for correct, taught in steps:
        correct()
        expected += taught
        assert list(zip(examples(grouped).merge, examples(grouped).weight, strict=True)) == expected
    for _ in range(3):
        grouped.undo()
    assert len(examples(grouped)) == 5


def test_features_are_those_of_the_moment(grouped):
    grouped.remove([1])
    then = examples(grouped).features.copy()
    grouped.merge([person.id for person in grouped.people()])
    names = grouped._open.agent.view(grouped._open.store).policy.names
    assert np.array_equal(examples(grouped).features[:1], then)
    assert then[0, names.index("size of the larger group")] == pytest.approx(np.log(7))


def test_features_of_another_version_are_worked_out_again(grouped):
    grouped.remove([1])
    stored = examples(grouped).features.copy()
    with grouped._open.store.transaction():
        grouped._open.store.run("UPDATE examples SET basis = 'old', features = x'00'")
    assert examples(grouped).features == pytest.approx(stored, abs=1e-5)


@pytest.fixture
def taught(tmp_path):
    """A library whose user has parted every pair of twins."""
    with Library(tmp_path / "library") as library:
        library.import_album(synthetic.save(tmp_path / "twins.npz", lookalikes(0)))
        library.group()
        assert len(library.people()) > 12
        for person in library.people():
            library.remove(person.faces[:1])
        yield library


def test_learning_changes_decisions_on_other_people_and_can_be_taken_back(taught, tmp_path):
    def people_found():
        album, out = synthetic.save(tmp_path / "others.npz", lookalikes(1)), tmp_path / "labels.txt"
        assert main(["cluster", str(album), "--out", str(out), "--library", str(taught.path)]) == 0
        return np.loadtxt(out).max() + 1

    before, learning = people_found(), taught.learn()
    assert learning.kept and learning.in_use and learning.cost_after < learning.cost_before
    assert people_found() < before / 2
    assert taught.learn() is None
    assert main(["learn", "--use", "0", "--library", str(taught.path)]) == 0
    assert people_found() == before
    assert [attempt.in_use for attempt in taught.learnings()] == [False]
    with pytest.raises(FaceorgError, match="no policy 7"):
        taught.use_policy(7)


def test_one_wrong_click_spoils_nothing(grouped):
    grouped.merge([person.id for person in grouped.people()[:2]])
    learning = grouped.learn()
    assert not learning.kept
    assert grouped._open.store.setting("policy", 0) == 0


def test_a_lost_policy_file_is_named_with_the_way_out(taught):
    (taught.path / "policies" / f"{taught.learn().id}.npz").unlink()
    with Library(taught.path) as reopened, pytest.raises(FaceorgError, match=r"1\.npz.*learn --use 0"):
        reopened.next_question()
