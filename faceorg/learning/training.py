"""From a bank to a policy: what `faceorg train` does."""

from faceorg.grouping.features import NAMES
from faceorg.grouping.method import Method
from faceorg.grouping.policy import Policy
from faceorg.learning.bank import Bank
from faceorg.learning.fitting import fit_quality
from faceorg.learning.imitation import arbitrary_svm, imitate
from faceorg.learning.simulate import Simulator
from faceorg.progress import Progress, silent


def train(bank: Bank, albums: int, seed: int = 0, progress: Progress = silent) -> Policy:
    policy = Policy(bank.album.model, Method(), fit_quality(bank), arbitrary_svm(len(NAMES)))
    return imitate(policy, list(Simulator(bank, seed).albums(albums)), progress=progress)
