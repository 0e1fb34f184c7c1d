"""A learned policy belongs to the network that it was learned for."""

import shutil
from pathlib import Path

import pytest

from faceorg import FaceorgError, Library


def test_after_a_change_of_pack_the_old_policy_is_out_of_use_and_learning_starts_again(tmp_path):
    with Library(shutil.copytree(Path(__file__).parents[1] / "formats/1/library", tmp_path / "library")) as library:
        store = library._open.store
        with store.transaction():  # the policy has seen every correction
            store.run("UPDATE learnings SET last_correction = 1000")
        assert library.learnings()[0].in_use
        assert (library.untried_examples(), library.learn()) == (0, None)

        store.set_setting("model", "another")  # as a change of pack ends
        assert not any(attempt.in_use for attempt in library.learnings())
        with pytest.raises(FaceorgError, match="learned for the pack 'sface'"):
            library.use_policy(1)
        assert library.untried_examples() > 0

        store.set_setting("model", "sface")
        assert library.learnings()[0].in_use
        store.set_setting("model", "another")
        assert library.learn().examples > 0
