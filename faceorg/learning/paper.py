"""From a bank to the paper's policy."""

from faceorg.grouping.features.paper import NAMES
from faceorg.grouping.method import Method
from faceorg.grouping.policies.paper import PaperPolicy
from faceorg.learning.bank import Bank
from faceorg.learning.fitting import fit_linear, quality_target
from faceorg.learning.imitation import arbitrary_svm, imitate
from faceorg.learning.q_learning import Reward, q_learn
from faceorg.learning.simulate import Simulator
from faceorg.progress import Progress, silent

ALBUMS = 176
LIMIT = 0.4
"""The distance limit: of 0.2, 0.3 and 0.4, the cheapest on people held out of the training bank, and the fastest."""


def untrained(bank: Bank) -> PaperPolicy:
    """It knows face quality, and nothing of merging."""
    quality = fit_linear(bank.album, [quality_target(bank)])
    return PaperPolicy(bank.album.model, Method(limit=LIMIT), arbitrary_svm(len(NAMES)), quality)


def train_paper(
    bank: Bank, albums: int = ALBUMS, seed: int = 0, progress: Progress = silent, *, exact: bool = False
) -> PaperPolicy:
    """Imitation, then Q-learning, each on `albums` simulated albums. `exact` imitates from mistakes alone."""
    simulator = Simulator(bank, seed)
    *_, imitated = imitate(untrained(bank), list(simulator.albums(albums)), exact=exact, progress=progress)
    *_, learned = q_learn(imitated.policy, list(simulator.albums(albums)), Reward(), seed, progress)
    return learned.policy
