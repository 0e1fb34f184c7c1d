import pytest

from faceorg import FaceorgError, Library


def journal(library, rows):
    """Corrections of (adds, removes, merges, seconds), on two faces each."""
    sql = """INSERT INTO corrections (kind, cost, adds, removes, merges, seconds, faces, made)
             VALUES ('answer', ?, ?, ?, ?, ?, '[1, 2]', ?)"""
    with library._open.store.transaction():
        library._open.store.run_many(sql, [(r[0] + 6 * r[1] + r[2], *r, made) for made, r in enumerate(rows)])
    return library.effort()


def test_counts_follow_corrections_and_undo(grouped):
    assert (grouped.effort().corrections, grouped.effort().ratio, grouped.effort().history) == (0, None, [])
    grouped.add([1, 19], grouped.person_of(9))
    grouped.merge([grouped.person_of(9), grouped.person_of(15)])
    grouped.remove([2])
    grouped.undo()
    effort = grouped.effort()
    assert [(o.kind, o.count, o.cost) for o in effort.operations] == [("add", 2, 2), ("remove", 1, 6), ("merge", 1, 1)]
    assert (effort.corrections, effort.cost, effort.faces, effort.ratio) == (2, 9, 21, None)


def test_seconds_are_shared_equally_and_idle_time_is_left_out(grouped):
    away, naming = [(1, 0, 0, 30.5), (0, 1, 0, None)], [(0, 0, 0, 7)]
    effort = journal(grouped, [(3, 0, 1, 8), (0, 2, 0, 18)] * 5 + away + naming)
    assert [(o.count, o.seconds, o.seconds_each) for o in effort.operations] == [(16, 30, 2), (11, 90, 9), (5, 10, 2)]
    assert (effort.seconds, effort.ratio) == (137, (1, 4.5, 1))


def test_one_big_correction_is_too_little_to_measure(grouped):
    assert journal(grouped, [(50, 50, 50, 9)] * 4).ratio is None


def test_history_gives_the_cost_per_face_of_each_stretch(grouped):
    effort = journal(grouped, [(0, 2, 0, 1)] * 3 + [(0, 0, 1, 1)] * 3)
    assert [(stretch.ended, stretch.cost_per_face) for stretch in effort.history] == [(2, 6), (5, 0.5)]


def test_runs_own_their_corrections_and_outlast_a_restart(grouped):
    grouped.remove([1])
    first = grouped.start_run("  Tuesday\n")
    grouped.remove([2, 3])
    grouped.start_run()
    with Library(grouped.path) as again:
        again.add([19], again.person_of(9))
        assert again.end_run().name == "Run 2"
        assert again.end_run() is None
    grouped.remove([4])
    assert [(r.name, r.corrections, r.cost) for r in grouped.runs() if r.ended] == [("Tuesday", 1, 12), ("Run 2", 1, 1)]
    assert grouped.rename_run(first.id, "Wednesday").name == "Wednesday"
    with pytest.raises(FaceorgError, match="no run 9"):
        grouped.rename_run(9, "Never")
