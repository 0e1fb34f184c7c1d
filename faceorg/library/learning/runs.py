"""Runs: named stretches of correcting. The journal tags each correction with the run that is open."""

import time
from dataclasses import dataclass

from faceorg.errors import InputError
from faceorg.library.corrections.people import tidy_name
from faceorg.library.store.database import Catalogue


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    started: float
    ended: float | None
    corrections: int
    """How many of its corrections are in force."""
    cost: int


def runs(catalogue: Catalogue) -> list[Run]:
    """Oldest first."""
    sql = """SELECT id, name, started, ended, coalesce(made, 0), coalesce(spent, 0) FROM runs LEFT JOIN
             (SELECT run, count(*) AS made, sum(cost) AS spent FROM corrections WHERE NOT undone GROUP BY run)
             ON run = id ORDER BY id"""
    return [Run(*row) for row in catalogue.rows(sql)]


def find(catalogue: Catalogue, number: int) -> Run:
    for run in runs(catalogue):
        if run.id == number:
            return run
    raise InputError(f"This library has no run {number!r}.")


def start(catalogue: Catalogue, name: str | None) -> Run:
    with catalogue.transaction():
        end(catalogue)
        return rename(catalogue, catalogue.run("INSERT INTO runs (name, started) VALUES ('', ?)", time.time()), name)


def rename(catalogue: Catalogue, number: int, name: str | None) -> Run:
    with catalogue.transaction():
        run = find(catalogue, number)
        catalogue.run("UPDATE runs SET name = ? WHERE id = ?", tidy_name(name) or f"Run {run.id}", run.id)
        return find(catalogue, run.id)


def end(catalogue: Catalogue) -> Run | None:
    with catalogue.transaction():
        if (number := catalogue.value("SELECT id FROM runs WHERE ended IS NULL")) is None:
            return None
        catalogue.run("UPDATE runs SET ended = ? WHERE id = ?", time.time(), number)
        return find(catalogue, number)
