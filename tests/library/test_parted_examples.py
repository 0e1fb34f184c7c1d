"""A merge that has been parted no longer teaches that its two people are one."""

from faceorg import Library
from faceorg.exchange.demonstrations import read_demonstration
from tests import synthetic


def test_only_the_parted_merge_loses_its_example_and_undo_brings_it_back(tmp_path):
    def lessons():
        library.export_demonstration(tmp_path / "shown.npz")
        return read_demonstration(tmp_path / "shown.npz").example.merge.tolist()

    with Library(tmp_path / "library") as library:
        library.import_album(synthetic.save(tmp_path / "a.npz", synthetic.arrays([9, 8, 7], 3)))
        library.group()
        kept = library.merge([person.id for person in library.people()])
        assert lessons() == [True, True]
        parted = library.unmerge(kept)
        assert lessons() == [True, False]
        library.undo()
        assert lessons() == [True, True]
        library.redo()
        library.merge([kept, parted])
        assert lessons() == [True, False, True]
