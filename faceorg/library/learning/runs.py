"""Runs: named stretches of correcting. The journal tags each correction with the run that is open."""

import time

from faceorg.errors import InputError
from faceorg.library.lookup import tidy_name
from faceorg.library.records import Run
from faceorg.library.store.store import Store


def find(store: Store, number: int) -> Run:
    for run in store.runs.all():
        if run.id == number:
            return run
    raise InputError(f"This library has no run {number!r}.")


def start(store: Store, name: str | None) -> Run:
    with store.transaction():
        end(store)
        return rename(store, store.runs.insert(name="", started=time.time()), name)


def rename(store: Store, number: int, name: str | None) -> Run:
    with store.transaction():
        run = find(store, number)
        store.runs.update([run.id], name=tidy_name(name) or f"Run {run.id}")
        return find(store, run.id)


def end(store: Store) -> Run | None:
    with store.transaction():
        if (number := store.runs.open()) is None:
            return None
        store.runs.update([number], ended=time.time())
        return find(store, number)
