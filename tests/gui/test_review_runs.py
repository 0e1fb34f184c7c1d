import threading

from faceorg import Library


def test_runs_take_turns_and_tell_of_corrections_on_the_main_thread(family):
    backend, heard, release = family.window.backend, [], threading.Event()
    backend.changed.connect(lambda change: heard.append((set(change.faces), threading.current_thread())))
    backend.run("key", lambda library, _: release.wait() and library.remove([1]), lambda _: heard.append("done"))
    backend.run("key", lambda library, _: library.add([1], 2), lambda _: None)
    assert backend.running("key")
    release.set()
    family.settle()
    assert heard[0] == ({1}, threading.main_thread()) and "done" in heard and len(heard) == 3
    assert backend.people[2].count == 4 and not backend.running("key")
    assert backend.next_undo().seconds is not None


def test_closing_waits_for_every_run(family):
    for face in (1, 2, 3):
        family.window.backend.run("key", lambda library, _, face=face: library.remove([face]), print)
    family.close()
    with Library(family.path) as library:
        assert [correction.faces for correction in library.corrections()[-3:]] == [[1], [2], [3]]
