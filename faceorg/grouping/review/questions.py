"""Choosing the question whose answer is expected to save the most cost per key press.

Accepting takes one press, and each candidate that the user unticks takes another. A candidate from outside saves 1 if
it is right; one from inside saves 6 if it is wrong.
"""

from typing import NamedTuple

import numpy as np

from faceorg.arrays import Bools, Ints, firsts, running_total
from faceorg.grouping.cost import MERGE, REMOVE
from faceorg.grouping.review.candidates import Candidates

MOST_CANDIDATES = 12
_PRICES = (0.5, 0.0)  # what a press must save for a candidate to be included, tried in turn
_WORTH_ASKING = 0.06  # per press


class Standing(NamedTuple):
    """What the user has settled. A row per face, except for `refused`."""

    person: Ints
    named: Bools
    confirmed: Bools
    askable: Bools
    refused: Ints
    """Rows of (face, person)."""


class Choice(NamedTuple):
    anchor: Ints
    candidates: list[Ints]
    inside: list[bool]
    saving: float
    left: float
    """What all open leads together are expected to save."""


def choose(leads: Candidates, standing: Standing) -> Choice | None:
    label = np.where(standing.person < 0, standing.person.max() + 1 + np.arange(len(standing.person)), standing.person)
    leads = _open(leads, standing, label)
    saving = np.where(leads.inside, REMOVE * (1 - leads.chance), MERGE * leads.chance)
    presses, anchor = 1 - leads.chance, label[leads.larger]
    for price in _PRICES:
        worth = saving - price * presses
        rows = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth > 0)]
        rows = rows[running_total(anchor[rows], np.ones_like(rows)) < MOST_CANDIDATES]
        rate = np.bincount(anchor[rows], saving[rows], 1) / (1 + np.bincount(anchor[rows], presses[rows], 1))
        if rate.max() > _WORTH_ASKING:
            rows = rows[anchor[rows] == rate.argmax()]
            return _choice(leads[rows], label, float(saving[rows].sum()), float(saving.sum()))
    return None


def _open(leads: Candidates, standing: Standing, label: Ints) -> Candidates:
    """The newest lead for each question that no answer implies, with the anchor as its host."""
    size, named = np.bincount(label)[label], standing.named
    swap = ~leads.inside & np.where(
        named[leads.smaller] == named[leads.larger], size[leads.smaller] > size[leads.larger], named[leads.smaller]
    )
    smaller, larger = np.where(swap, leads.larger, leads.smaller), np.where(swap, leads.smaller, leads.larger)
    face, person = standing.refused.T
    apart = np.isin(_key(label[smaller], label[larger]), _key(label[face], person)) | named[smaller]
    together = label[smaller] == label[larger]
    live = np.where(leads.inside, together & ~standing.confirmed[smaller], ~together & ~apart)
    leads = Candidates(smaller, larger, leads.inside, leads.chance)[
        live & standing.askable[smaller] & standing.askable[larger]
    ]
    leads = leads[firsts(np.where(leads.inside, -1 - leads.smaller, _key(label[leads.smaller], label[leads.larger])))]
    # Some faces must stay in the anchor.
    home, doubts = label[leads.larger], leads.inside.astype(np.int64)
    return leads[~leads.inside | (running_total(home, doubts) < size[leads.larger] // 2)]


def _choice(leads: Candidates, label: Ints, saving: float, left: float) -> Choice:
    leads = leads[np.argsort(-leads.chance, kind="stable")]
    candidates = [
        np.array([face]) if inside else np.flatnonzero(label == label[face])
        for face, inside in zip(leads.smaller, leads.inside, strict=True)
    ]
    anchor = np.setdiff1d(np.flatnonzero(label == label[leads.larger[0]]), leads.smaller[leads.inside])
    return Choice(anchor, candidates, leads.inside.tolist(), saving, left)


def _key(one: Ints, other: Ints) -> Ints:
    keys: Ints = (np.minimum(one, other) << 32) + np.maximum(one, other)
    return keys
