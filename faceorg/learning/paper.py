"""From a bank to the paper's policy."""

from faceorg.grouping.features import NAMES
from faceorg.grouping.method import Method
from faceorg.grouping.policies.paper import PaperPolicy
from faceorg.learning.bank import Bank
from faceorg.learning.fitting import fit_linear, quality_target
from faceorg.learning.imitation import arbitrary_svm, imitate
from faceorg.learning.simulate import Simulator
from faceorg.progress import Progress, silent


def train_paper(bank: Bank, albums: int, seed: int = 0, progress: Progress = silent) -> PaperPolicy:
    policy = PaperPolicy(
        bank.album.model, Method(), arbitrary_svm(len(NAMES)), fit_linear(bank.album, [quality_target(bank)])
    )
    return imitate(policy, list(Simulator(bank, seed).albums(albums)), progress=progress)
