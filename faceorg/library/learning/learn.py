"""From the journal's examples to the library's next policy."""

import time

import numpy as np

from faceorg.library.agent import policies
from faceorg.library.agent.agent import Agent
from faceorg.library.agent.examples import load_examples
from faceorg.library.records import Learning
from faceorg.library.store.database import Catalogue
from faceorg.progress import Progress

ENOUGH = 60
"""New examples that make it worth learning unasked."""


def learn(catalogue: Catalogue, agent: Agent, progress: Progress) -> Learning | None:
    from faceorg.learning import corrections  # scikit-learn takes a second to import

    catalogue.require_writable()
    if (view := agent.view(catalogue)) is None:
        return None
    taught = load_examples(catalogue, view)
    seen = catalogue.value("SELECT last_correction FROM learnings WHERE id = ?", view.source[1]) or 0
    if not (new := taught.correction > seen).any():
        return None
    # One correction's examples are held out together, except those of a walkthrough, which were decided one by one.
    stepped = np.isin(taught.correction, catalogue.column("SELECT id FROM corrections WHERE kind = 'steps'"))
    decision = np.where(stepped, -1 - np.arange(len(new)), taught.correction)
    policy, *figures = corrections.learn(view.plain, taught.examples, decision, new, progress)
    with catalogue.transaction():
        if catalogue.setting("edition", 0) != view.source[2]:  # someone may have been forgotten meanwhile
            return None
        last = int(taught.correction[-1])
        return policies.record(catalogue, view.network, policy, last, time.time(), len(new), *figures)


def untried(catalogue: Catalogue) -> int:
    """How many examples have come since the last attempt."""
    sql = """SELECT count(*) FROM examples JOIN corrections ON id = correction
             WHERE NOT undone AND id > (SELECT coalesce(max(last_correction), 0) FROM learnings)"""
    return int(catalogue.value(sql))
