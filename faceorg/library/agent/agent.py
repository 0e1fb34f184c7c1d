"""What the agent keeps in memory between corrections, so that each takes milliseconds in a large library.

It holds nothing that cannot be read again, and checks what it holds against the catalogue at each use.
Its parts are replaced and never changed, so libraries on several threads can share one.
"""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from faceorg.arrays import Ints
from faceorg.grouping.faces import Faces
from faceorg.grouping.neighbours.nearby import nearby
from faceorg.grouping.policies.default import DefaultPolicy
from faceorg.grouping.review.candidates import Candidates, find_candidates
from faceorg.library.agent.face_sets import load_face_set
from faceorg.library.agent.policies import network_of, plain_policy, with_caution
from faceorg.library.agent.snapshot import Mirror, Snapshot
from faceorg.library.records import Certainty, FaceId
from faceorg.library.store.database import Catalogue
from faceorg.progress import Progress, silent

_MOST_CHANGES = 64  # groups; with more, one survey of everything is quicker


@dataclass(frozen=True, eq=False)
class View:
    """Every face that has an embedding, as the policy sees it."""

    ids: Ints
    faces: Faces
    policy: DefaultPolicy
    network: str
    source: tuple[str, int, int, float]
    """The library's settings "model", "policy", "edition" and "caution" when it was made."""
    plain: DefaultPolicy
    """The policy without that caution. Learning starts from this one."""

    @property
    def basis(self) -> str:
        """Features with the same basis mean the same."""
        return f"{self.policy.evidence_version}/{self.network}"

    def best_first(self, rows: Ints) -> list[FaceId]:
        """Their ids, the clearest face first."""
        ids: list[FaceId] = self.ids[rows[np.argsort(-self.faces.weight[rows], kind="stable")]].tolist()
        return ids


class _Survey(NamedTuple):
    view: View
    seen: Snapshot
    leads: Candidates
    patched: bool


class Agent:
    def __init__(self, *, waits: bool = True) -> None:
        self.waits = waits
        """Whether a correction waits for its examples' features. If not, it leaves a task in `chores`."""
        self.chores: deque[Callable[[Catalogue], None]] = deque()
        self._loading = threading.Lock()
        self._view: View | None = None
        self._survey: _Survey | None = None
        self._mirror: Mirror | None = None

    def loaded(self, catalogue: Catalogue, last_face: int) -> View | None:
        """The view, if it is in memory, and recent enough to have that face."""
        view = self._view
        return view if view and view.source == _source(catalogue) and last_face <= view.ids[-1] else None

    def view(self, catalogue: Catalogue) -> View | None:
        """None while there are no faces."""
        with self._loading:  # two threads that each loaded it would need twice the memory
            return self._current_view(catalogue)

    def _current_view(self, catalogue: Catalogue) -> View | None:
        with catalogue.transaction(write=False):
            last_face = catalogue.value("SELECT max(face) FROM embeddings")
            if last_face is None:
                return None
            if view := self.loaded(catalogue, last_face):
                return view
            self._view = self._survey = None  # to make room
            (ids, album), source = load_face_set(catalogue), _source(catalogue)
            plain = plain_policy(catalogue, album)
        policy = with_caution(plain, source[3])
        self._view = view = View(ids, policy.prepare(album), policy, network_of(album), source, plain)
        self.snapshot(catalogue, view)
        return view

    def snapshot(self, catalogue: Catalogue, view: View) -> Snapshot:
        if not catalogue.in_transaction:  # a write may yet be rolled back
            self._mirror = Mirror.read(catalogue, int(view.ids[-1]), self._mirror)
        return Snapshot.read(catalogue, view.ids, self._mirror)

    def leads(self, view: View, now: Snapshot, progress: Progress, *, thorough: bool = False) -> Candidates:
        """Surveys only around what has changed since the last call, whoever changed it.

        That misses a few leads, which a `thorough` call finds.
        """
        last = None if thorough and self._survey and self._survey.patched else self._survey
        changed = changed_groups(last.seen, now) if last and last.view is view else None
        if last is None or changed is None or len(changed) > _MOST_CHANGES:
            everyone = np.flatnonzero(now.usable)
            leads = _survey(view, now, everyone, everyone, progress).worth_keeping()
            patched = False
        elif changed:
            near = nearby(view.faces, now.person, now.usable, changed)
            leads = _survey(view, now, near, np.concatenate(changed), silent).before(last.leads).worth_keeping()
            patched = True
        else:
            leads, patched = last.leads, last.patched
        self._survey = _Survey(view, now, leads, patched)
        return leads


def changed_groups(before: Snapshot, now: Snapshot) -> list[Ints]:
    """The rows of each group that gained or lost a face. The list is cut short once it exceeds `_MOST_CHANGES`."""
    moved = (now.person != before.person) | (now.usable != before.usable)
    people = np.setdiff1d(np.append(before.person[moved], now.person[moved]), [-1])
    members = (np.flatnonzero((now.person == person) & now.usable) for person in people)
    alone = np.flatnonzero(moved & now.usable & (now.person < 0))[:, None]
    return list(islice(chain(filter(len, members), alone), _MOST_CHANGES + 1))


def _survey(view: View, now: Snapshot, rows: Ints, changed: Ints, progress: Progress) -> Candidates:
    if not len(rows):
        return Candidates(rows, rows, rows > 0, np.empty(0, np.float32))
    confirmed = now.hold[rows] == Certainty.CONFIRMED
    found = find_candidates(
        view.policy, view.faces[rows], now.person[rows], confirmed, np.isin(rows, changed), progress
    )
    return found.within(rows)


def _source(catalogue: Catalogue) -> tuple[str, int, int, float]:
    read = catalogue.setting
    return read("model", ""), read("policy", 0), read("edition", 0), read("caution", 0)
