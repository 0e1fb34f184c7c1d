"""What the agent keeps in memory between corrections, so that each takes milliseconds in a large library.

It holds nothing that cannot be read again, and checks what it holds against the store at each use.
Its parts are replaced and never changed, so libraries on several threads can share one.
"""

import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from faceorg.arrays import Ints
from faceorg.grouping.faces import PreparedFaces
from faceorg.grouping.neighbours.nearby import nearby
from faceorg.grouping.policies.default import DefaultPolicy
from faceorg.grouping.review.candidates import Candidates, find_candidates
from faceorg.library.agent.name_evidence import NameEvidence
from faceorg.library.agent.policies import chosen, network_of, plain_policy, with_caution
from faceorg.library.agent.redating import redated
from faceorg.library.agent.snapshot import Snapshot, StateCache
from faceorg.library.records import Certainty, FaceId
from faceorg.library.store.store import Store
from faceorg.progress import Progress, silent

_MOST_CHANGES = 64  # groups; with more, one search of everything is quicker


class ViewSettings(NamedTuple):
    """The library's settings that a view depends on. When one changes, the view is made again."""

    model: str
    policy: int
    edition: int
    """This counts the changes to the embeddings, other than new ones at the end."""
    caution: float
    dates: int
    """This changes whenever a photo's date does."""

    @classmethod
    def read(cls, store: Store) -> "ViewSettings":
        return cls(
            store.setting("model", ""),
            chosen(store),
            store.setting("edition", 0),
            store.setting("caution", 0),
            store.dates.stamp(),
        )


@dataclass(frozen=True, eq=False)
class View:
    """Every face that has an embedding, as the policy sees it."""

    ids: Ints
    faces: PreparedFaces
    policy: DefaultPolicy
    network: str
    settings: ViewSettings
    plain: DefaultPolicy
    """The policy without the user's caution. Learning starts from this one."""

    @property
    def basis(self) -> str:
        """The version, number and network of the features. Only features with the same basis can be compared."""
        return f"{self.policy.evidence_version}/{len(self.policy.names)}/{self.network}"

    def best_first(self, rows: Ints) -> list[FaceId]:
        """Return the ids of these rows, the clearest face first."""
        ids: list[FaceId] = self.ids[rows[np.argsort(-self.faces.weight[rows], kind="stable")]].tolist()
        return ids


class _Found(NamedTuple):
    view: View
    seen: Snapshot
    candidates: Candidates
    patched: bool
    """They were updated round some changes, rather than found afresh."""


class Agent:
    def __init__(self, *, waits: bool = True) -> None:
        self.waits = waits
        """Whether a correction waits for its examples' features. If not, it leaves a task in `chores`."""
        self.chores: deque[Callable[[Store], None]] = deque()
        self._loading = threading.Lock()
        self._view: View | None = None
        self._found: _Found | None = None
        self._states: StateCache | None = None
        self._names: tuple[list[int], NameEvidence] | None = None

    def loaded(self, store: Store, last_face: int) -> View | None:
        """Return the view, if it is in memory and recent enough to have that face."""
        view = self._view
        return view if view and view.settings == ViewSettings.read(store) and last_face <= view.ids[-1] else None

    def view(self, store: Store) -> View | None:
        """Return the view, loading it if need be, or None while there are no faces."""
        with self._loading:  # two threads that each loaded it would need twice the memory
            return self._current_view(store)

    def _current_view(self, store: Store) -> View | None:
        with store.transaction(write=False):
            last_face = store.embeddings.last_face()
            if last_face is None:
                return None
            if view := self.loaded(store, last_face):
                return view
            settings, old = ViewSettings.read(store), self._view
            only_dates = old and old.settings._replace(dates=settings.dates) == settings and last_face <= old.ids[-1]
            if old and only_dates and (faces := redated(store, old.ids, old.faces)):
                self._view = replace(old, faces=faces, settings=settings)
                return self._view
            self._view = self._found = old = None  # to make room
            ids, face_set = store.embeddings.face_set()
            plain = plain_policy(store, face_set)
        policy = with_caution(plain, settings.caution)
        self._view = view = View(ids, policy.prepare(face_set), policy, network_of(face_set), settings, plain)
        self.snapshot(store, view)
        return view

    def snapshot(self, store: Store, view: View) -> Snapshot:
        if not store.in_transaction:  # a write may yet be rolled back
            self._states = StateCache.read(store, int(view.ids[-1]), self._states)
        return Snapshot.read(store, view.ids, self._states)

    def name_evidence(self, store: Store) -> NameEvidence | None:
        """Return what the hints say now, or None if there are none."""
        with store.transaction(write=False):
            if (version := store.name_hints.version()) is None:
                self._names = None
                return None
            if (kept := self._names) is None or kept[0] != version:
                self._names = kept = version, NameEvidence(store)
            return kept[1]

    def candidates(self, view: View, now: Snapshot, progress: Progress, *, thorough: bool = False) -> Candidates:
        """Return the review candidates, searching only round what has changed since the last call.

        That misses a few, which a `thorough` call finds.
        """
        last = None if thorough and self._found and self._found.patched else self._found
        changed = changed_groups(last.seen, now) if last and last.view is view else None
        if last is None or changed is None or len(changed) > _MOST_CHANGES:
            everyone = np.flatnonzero(now.counts)
            candidates = _find(view, now, everyone, everyone, progress).worth_keeping()
            patched = False
        elif changed:
            near = nearby(view.faces, now.person, now.counts, changed)
            candidates = _find(view, now, near, np.concatenate(changed), silent).before(last.candidates).worth_keeping()
            patched = True
        else:
            candidates, patched = last.candidates, last.patched
        self._found = _Found(view, now, candidates, patched)
        return candidates


def changed_groups(before: Snapshot, now: Snapshot) -> list[Ints]:
    """Return the rows of each group that gained or lost a face. The list stops once it exceeds `_MOST_CHANGES`."""
    moved = (now.person != before.person) | (now.counts != before.counts)
    people = np.setdiff1d(np.append(before.person[moved], now.person[moved]), [-1])
    members = (np.flatnonzero((now.person == person) & now.counts) for person in people)
    alone = np.flatnonzero(moved & now.counts & (now.person < 0))[:, None]
    return list(islice(chain(filter(len, members), alone), _MOST_CHANGES + 1))


def _find(view: View, now: Snapshot, rows: Ints, changed: Ints, progress: Progress) -> Candidates:
    if not len(rows):
        return Candidates(rows, rows, rows > 0, np.empty(0, np.float32))
    confirmed = now.certainty[rows] == Certainty.CONFIRMED
    found = find_candidates(
        view.policy, view.faces[rows], now.person[rows], confirmed, np.isin(rows, changed), progress
    )
    return found.within(rows)
