import numpy as np
import pytest

from faceorg import Library
from faceorg.errors import InputError
from faceorg.library.agent.examples import load_examples
from faceorg.library.review import walkthrough
from tests import synthetic


def people(library):
    return {person.id: sorted(person.faces) for person in library.people()}


def examples(library):
    return load_examples(library._open.store, library._open.agent.view(library._open.store)).examples


def regroup_everything(library):
    with library._open.store.transaction():
        library._open.store.run("UPDATE faces SET needs_grouping = 1")
    library.group()


def overrule_first(copy):
    offer = copy.stepper.offer
    copy.stepper.overrule()
    return offer, copy.ids(offer.smaller)[0], copy.ids(offer.larger)[0]


def test_the_copy_takes_apart_what_the_user_has_not_settled(grouped):
    grouped.rename(grouped.person_of(1), "Ann")
    grouped.dismiss([21])
    assert walkthrough.begin(grouped._open).stepper.counts().tolist() == [1 + 6 + 4 + 2]


def test_applying_the_same_groups_keeps_ids_and_leaves_no_step(grouped):
    before = people(grouped)
    assert walkthrough.apply(grouped._open, walkthrough.begin(grouped._open)) == (0, 0, 0)
    assert people(grouped) == before and grouped.corrections() == []


def test_an_overruled_merge_is_one_undo_step_and_outlasts_regroups(grouped):
    before, copy = people(grouped), walkthrough.begin(grouped._open)
    offer, smaller, larger = overrule_first(copy)
    assert people(grouped) == before
    assert walkthrough.apply(grouped._open, copy).moved
    assert set(before) <= set(people(grouped))
    assert examples(grouped).merge.tolist() == [False]
    assert np.array_equal(examples(grouped).features[0], offer.features)
    grouped.undo()
    assert people(grouped) == before and not len(examples(grouped))
    grouped.redo()
    regroup_everything(grouped)
    walkthrough.apply(grouped._open, walkthrough.begin(grouped._open))
    assert grouped.person_of(smaller) != grouped.person_of(larger)


def test_an_overruled_refusal_outlasts_regroups(tmp_path):
    with Library(tmp_path / "library") as library:
        library.import_album(synthetic.save(tmp_path / "hard.npz", synthetic.arrays([20, 12, 8], 10, noise=1.2)))
        copy = walkthrough.begin(library._open)
        while copy.stepper.offer.merge:
            copy.stepper.step()
        _, smaller, larger = overrule_first(copy)
        walkthrough.apply(library._open, copy)
        regroup_everything(library)
        walkthrough.apply(library._open, walkthrough.begin(library._open))
        assert library.person_of(smaller) == library.person_of(larger) is not None


def test_a_demonstration_that_moves_nothing_is_still_recorded(grouped):
    before, copy = people(grouped), walkthrough.begin(grouped._open)
    while offer := copy.stepper.offer:
        copy.stepper.decide(offer.merge)
    assert walkthrough.apply(grouped._open, copy) == (0, copy.stepper.steps, 0)
    assert people(grouped) == before
    assert [step.kind for step in grouped.corrections()] == ["steps"]
    assert len(examples(grouped)) == copy.stepper.steps >= 15


def test_corrections_made_meanwhile_stay(grouped):
    copy = walkthrough.begin(grouped._open)
    _, smaller, larger = overrule_first(copy)
    stranger = 19
    grouped.add([smaller, stranger], grouped.person_of(larger))
    before = people(grouped)
    assert walkthrough.apply(grouped._open, copy).outdated == len(before[grouped.person_of(larger)])
    assert people(grouped) == before


def test_an_empty_library_has_no_copy(tmp_path):
    with Library(tmp_path / "library") as library:
        assert walkthrough.begin(library._open) is None


def test_a_folder_limits_the_copy(grouped, tmp_path):
    with grouped._open.store.transaction():
        for face in grouped.faces():
            path = tmp_path / ("trip/day" if face.id <= 5 else "trip 2") / f"{face.id}.jpg"
            sql = "INSERT INTO files (path, size, modified, photo) VALUES (?, 0, 0, ?)"
            grouped._open.store.run(sql, bytes(path), face.photo)
    before, copy = people(grouped), walkthrough.begin(grouped._open, tmp_path / "trip")
    assert copy.ids(np.arange(len(copy.rows))) == [1, 2, 3, 4, 5]
    walkthrough.apply(grouped._open, copy)
    assert people(grouped) == before
    with pytest.raises(InputError, match=r"no faces from .*elsewhere"):
        walkthrough.begin(grouped._open, tmp_path / "elsewhere")
