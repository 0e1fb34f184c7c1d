"""The examples that corrections give the SVM. Each belongs to its correction, and is in force while that is."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby

import numpy as np

from faceorg.arrays import Floats, Ints, spaced
from faceorg.grouping.classifiers.examples import Examples
from faceorg.grouping.cost import ADD, MERGE, REMOVE
from faceorg.grouping.episode.replay import features_of
from faceorg.library.agent.agent import Agent, View
from faceorg.library.agent.snapshot import Snapshot
from faceorg.library.journal.journal import Edit
from faceorg.library.records import Lesson
from faceorg.library.store.database import Catalogue, listed

_MOST_PER_CORRECTION = 12  # of those without features. Moving a thousand faces at once says little about each.
_MOST_FACES = 200


@dataclass(frozen=True, eq=False)
class Taught:
    examples: Examples
    """Weighed by what the wrong action would cost."""
    correction: Ints
    """Of each example."""


def store_examples(edit: Edit, correction: int, agent: Agent) -> None:
    """Call once the step has made all its writes."""
    if not edit.lessons:
        return
    catalogue = edit.catalogue
    ready = [lesson for lesson in edit.lessons if lesson.features is not None]
    waiting = [lesson for lesson in edit.lessons if lesson.features is None]
    waiting = [waiting[index] for index in spaced(np.arange(len(waiting)), _MOST_PER_CORRECTION)]
    view = agent.view(catalogue) if agent.waits else agent.loaded(catalogue, max(edit.faces, default=0))
    if view and waiting:  # with no view, their features are worked out when learning
        then = before(edit, agent.snapshot(catalogue, view))
        if agent.waits:
            waiting = described(waiting, view, then)
        else:
            agent.chores.append(partial(_describe_later, correction, waiting, view, then))
    rows = [
        (
            correction,
            _some(each.smaller),
            _some(each.larger),
            each.merge,
            _cost(each),
            each.basis,
            _packed(each.features),
        )
        for each in waiting + ready
    ]
    catalogue.run_many("INSERT INTO examples VALUES (?, ?, ?, ?, ?, ?, ?)", rows)


def _describe_later(correction: int, lessons: list[Lesson], view: View, then: Snapshot, catalogue: Catalogue) -> None:
    rows = [
        (each.basis, _packed(each.features), correction, _some(each.smaller), _some(each.larger))
        for each in described(lessons, view, then)
    ]
    with catalogue.transaction():
        sql = "UPDATE examples SET basis = ?, features = ? WHERE correction = ? AND guest = ? AND host = ?"
        catalogue.run_many(sql, rows)


def load_examples(catalogue: Catalogue, view: View) -> Taught:
    """Those in force. Features that were stored for another network or version are worked out again from the faces."""
    sql = """SELECT correction, guest, host, merge, examples.cost, CASE basis WHEN ? THEN features END
             FROM examples JOIN corrections ON id = correction WHERE NOT undone ORDER BY correction, examples.rowid"""
    with catalogue.transaction(write=False):
        rows, now = catalogue.rows(sql, view.basis), Snapshot.read(catalogue, view.ids)
    features: list[Floats | None] = []
    for _, same in groupby(rows, lambda row: row[0]):
        stored = list(same)
        lessons = [Lesson(json.loads(row[1]), json.loads(row[2]), row[3]) for row in stored if row[5] is None]
        fresh = iter(described(lessons, view, now))
        features += [next(fresh).features if row[5] is None else np.frombuffer(row[5], "<f4") for row in stored]
    known = [(row[0], row[3], row[4]) for row, found in zip(rows, features, strict=True) if found is not None]
    correction, merge, cost = np.array(known, np.int64).reshape(-1, 3).T
    table = np.array([row for row in features if row is not None], np.float32).reshape(-1, len(view.policy.names))
    return Taught(Examples(table, merge > 0, cost.astype(np.float32)), correction)


def before(edit: Edit, now: Snapshot) -> Snapshot:
    """With each face back in the person that it had when the step began."""
    person = now.person.copy()
    for write in reversed(edit.writes):
        if write.field == "person":
            person[now.rows(write.keys)] = write.old or -1
    return replace(now, person=person)


def described(lessons: Sequence[Lesson], view: View, then: Snapshot) -> list[Lesson]:
    """With their features, except where a side has no embedding, such as a box that the user drew."""
    sides = [(then.rows(sorted(lesson.smaller)), then.rows(sorted(lesson.larger))) for lesson in lessons]
    result = list(lessons)
    for batch in _batches(sides):
        rows = features_of(view.policy, view.faces, then.person, then.usable, [sides[index] for index in batch])
        for index, row in zip(batch, rows, strict=True):
            result[index] = replace(lessons[index], features=row, basis=view.basis)
    return result


def _batches(sides: Sequence[tuple[Ints, Ints]]) -> Iterator[list[int]]:
    """Runs of pairs whose sets can all be groups at once."""
    batch: list[int] = []
    sets: set[frozenset[int]] = set()
    for index, pair in enumerate(sides):
        these = {frozenset(rows.tolist()) for rows in pair}
        if not all(these):
            continue
        if any(not new.isdisjoint(old) for new in these - sets for old in sets):
            yield batch
            batch, sets = [], set()
        batch.append(index)
        sets |= these
    if batch:
        yield batch


def _cost(lesson: Lesson) -> int:
    return MERGE if lesson.merge else (REMOVE + ADD) * min(len(lesson.smaller), len(lesson.larger)) - MERGE


def _some(faces: Sequence[int]) -> str:
    return listed(spaced(np.sort(faces), _MOST_FACES))


def _packed(features: Floats | None) -> bytes | None:
    return None if features is None else features.astype("<f4").tobytes()
