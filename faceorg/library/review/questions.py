"""Asking questions, and acting on the answers."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import chain

import numpy as np

from faceorg.errors import InputError
from faceorg.grouping.episode.episode import Episode
from faceorg.grouping.neighbours.nearby import nearby
from faceorg.grouping.review.questions import Standing, choose
from faceorg.library.agent.agent import Agent, View, changed_groups
from faceorg.library.agent.examples import before, described
from faceorg.library.agent.regroup import people_for, place_each
from faceorg.library.corrections import people as corrections
from faceorg.library.journal.journal import Edit
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import SHOWN, Certainty, FaceId, PersonId, Question
from faceorg.library.store.database import AMONG, Catalogue, listed
from faceorg.progress import Progress


def next_question(catalogue: Catalogue, agent: Agent, progress: Progress) -> Question | None:
    if (view := agent.view(catalogue)) is None:
        return None
    now = agent.snapshot(catalogue, view)
    askable = now.usable & ~np.isin(now.ids, catalogue.column("SELECT face FROM skips"))
    askable &= ~np.isin(now.person, catalogue.column("SELECT id FROM people WHERE hidden"))
    standing = Standing(now.person, now.named, now.hold == Certainty.CONFIRMED, askable, now.refused())
    choice = choose(agent.leads(view, now, progress), standing)
    if (choice := choice or choose(agent.leads(view, now, progress, thorough=True), standing)) is None:
        return None

    person = int(now.person[choice.anchor[0]])
    anchor, *candidates = (view.best_first(rows[now.usable[rows]]) for rows in (choice.anchor, *choice.candidates))
    return Question(
        anchor, candidates, choice.inside, None if person < 0 else PersonId(person), choice.saving, choice.left
    )


def skip(catalogue: Catalogue, question: Question) -> None:
    with catalogue.transaction():
        sql = f"INSERT OR IGNORE INTO skips SELECT id FROM faces WHERE id {AMONG}"
        catalogue.run(sql, listed(chain(*question.candidates)))


def skipped(catalogue: Catalogue) -> int:
    return int(catalogue.value("SELECT count(*) FROM skips"))


def unskip(catalogue: Catalogue, question: Question | None) -> int:
    with catalogue.transaction():
        count = skipped(catalogue)
        if question:
            catalogue.run(f"DELETE FROM skips WHERE face {AMONG}", listed(chain(*question.candidates)))
        else:
            catalogue.run("DELETE FROM skips")
        return count - skipped(catalogue)


def give_answer(
    library: OpenLibrary,
    question: Question,
    rejected: Iterable[int],
    instead: Mapping[int, int | str],
    not_faces: Iterable[int],
) -> None:
    view = library.agent.view(library.store)
    with library.journal.edit("answer") as edit:
        answer(edit, question, rejected, instead, not_faces)
        if view:
            look_again(edit, library.agent, view)


def answer(
    edit: Edit, question: Question, rejected: Iterable[int], instead: Mapping[int, int | str], not_faces: Iterable[int]
) -> None:
    junk = _indices(question, not_faces)
    others = _indices(question, rejected) | _indices(question, instead) | junk
    owners = _owners(edit, question)
    person = question.person or _person_for(edit, question.anchor)
    if len(question.anchor) == 1:
        edit.place(question.anchor, person)
        edit.hold(question.anchor, Certainty.CONFIRMED)
    for index, (faces, owner) in enumerate(zip(question.candidates, owners, strict=True)):
        edit.teach(faces, question.anchor, merge=index not in others)
        if index not in others:
            person = _accept(edit, faces, None if question.inside[index] else owner, person)
    made: dict[int | str, PersonId] = {}  # so that one new name, given twice, makes one person
    for index in sorted(others):
        faces, owner = question.candidates[index], None if question.inside[index] else owners[index]
        if index in junk:
            corrections.dismiss(edit, faces)
        elif question.inside[index]:
            corrections.remove(edit, faces)
        else:
            edit.faces += faces
            edit.refuse(faces, person)
        if index in instead and index not in junk:
            made[instead[index]] = _give(edit, faces, owner, made.get(instead[index], instead[index]), person)


def look_again(edit: Edit, agent: Agent, view: View) -> None:
    """Let the agent use what the step has shown, among the faces near those that it touched."""
    now = agent.snapshot(edit.catalogue, view)
    then = before(edit, now)
    edit.lessons = described(edit.lessons, view, then)  # while the snapshot is at hand
    if not (seeds := changed_groups(then, now)):
        return
    rows = nearby(view.faces, now.person, now.usable, seeds)
    near = now[rows]
    # The agent must not move a person of whom it sees only a part.
    part = (near.person >= 0) & np.isin(near.person, np.delete(now.person, rows))
    near = replace(near, pinned=near.pinned | part, fresh=np.isin(rows, np.concatenate(seeds)))
    rules = replace(near.constraints(), held=(near.hold > Certainty.GUESSED) | part)
    labels = Episode(view.policy.using(round_share=1, second_looks=0), view.faces[rows], rules).run()
    person = people_for(edit.catalogue, near, labels, np.ones(len(rows), bool))
    moved = person != near.person
    place_each(edit, near.ids[moved], person[moved])


def _accept(edit: Edit, faces: list[FaceId], owner: PersonId | None, person: PersonId) -> PersonId:
    """`owner` is the person that the faces make up, if they are more than a face on its own or from inside."""
    if owner is None:
        corrections.add(edit, faces, person)
        return person
    person = corrections.merge(edit, [person, owner], keep_all=False)
    edit.hold(faces, Certainty.CONFIRMED if len(faces) <= SHOWN else Certainty.KEPT)
    return person


def _give(edit: Edit, faces: list[FaceId], owner: PersonId | None, to: int | str, asked_about: PersonId) -> PersonId:
    if to == asked_about:
        raise InputError("A candidate cannot be someone else and the person asked about.")
    if not isinstance(to, str):
        return _accept(edit, faces, owner, PersonId(to))
    corrections.rename(edit, person := owner or corrections.split(edit, faces), to)
    return person


def _person_for(edit: Edit, anchor: list[FaceId]) -> PersonId:
    """Even a face that nothing joins becomes a person, since refusals are kept by person."""
    person = edit.new_person()
    edit.place(anchor, person)
    return person


def _indices(question: Question, given: Iterable[int]) -> set[int]:
    indices = set(corrections.ids(given, "candidate"))
    if wrong := indices - set(range(len(question.candidates))):
        raise InputError(f"There is no candidate {min(wrong)}: they go from 0 to {len(question.candidates) - 1}.")
    return indices


def _owners(edit: Edit, question: Question) -> list[PersonId | None]:
    """Of each candidate. The faces must still be grouped as the question shows them."""
    sql = f"SELECT DISTINCT person FROM faces WHERE id {AMONG} AND NOT dismissed"
    anchor, *owners = (edit.catalogue.column(sql, listed(faces)) for faces in (question.anchor, *question.candidates))
    placed = all(
        len(owner) == 1 and inside == (owner[0] is not None and owner == anchor)
        for owner, inside in zip(owners, question.inside, strict=True)
    )
    if anchor != [question.person] or not placed:
        raise InputError("These faces have been corrected since the question was asked. Ask for the next one.")
    return [owner[0] for owner in owners]
