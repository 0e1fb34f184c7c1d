"""Learn the library's next policy from the journal's examples."""

import time

import numpy as np

from faceorg.library.agent import policies
from faceorg.library.agent.examples import load_examples
from faceorg.library.open_library import OpenLibrary
from faceorg.library.records import Learning
from faceorg.library.store.store import Store
from faceorg.progress import Progress

ENOUGH = 60
"""How many new examples make it worth learning unasked."""


def learn(library: OpenLibrary, progress: Progress) -> Learning | None:
    from faceorg.learning import corrections  # scikit-learn takes a second to import

    store = library.store
    store.require_writable()
    if (view := library.agent.view(store)) is None:
        return None
    taught = load_examples(store, view)
    seen = store.learnings.last_correction(policies.in_use(store))
    if not (new := taught.correction > seen).any():
        return None
    # One correction's examples are held out together, except those of a walkthrough, which were decided one by one.
    stepped = np.isin(taught.correction, [one.id for one in store.corrections.of_kind("steps")])
    decision = np.where(stepped, -1 - np.arange(len(new)), taught.correction)
    policy, *figures = corrections.learn(view.plain, taught.examples, decision, new, progress)
    with store.transaction():
        if store.setting("edition", 0) != view.settings.edition:  # someone may have been forgotten meanwhile
            return None
        last = int(taught.correction[-1])
        return policies.record(store, view.network, policy, last, time.time(), len(new), *figures)


def untried(store: Store) -> int:
    """Count the examples that have come since the last attempt with the present pack."""
    return store.examples.count_untried(policies.library_network(store))
