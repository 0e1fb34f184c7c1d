"""Draw face sets from real embedding networks and from distortions of them, and fit the `NetworkCalibrator`."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from faceorg.arrays import Floats, Ints, dense, unit
from faceorg.files import Arrays
from faceorg.grouping.calibration.lookalikes import SHARED_DIRECTIONS
from faceorg.grouping.calibration.network import Levels, NetworkCalibrator, distance_summary
from faceorg.grouping.calibration.quality import detector_attributes, relative_length
from faceorg.grouping.face_set import FaceSet
from faceorg.learning.bank import RUINED, Bank
from faceorg.learning.fitting import PerceptronShape, fit_perceptron, fit_weights, quality_target
from faceorg.learning.projections import reliability_target, sums_by
from faceorg.learning.simulate import Simulator

_UNDISTORTED = 0.5  # the share of the face sets that a real network embeds, if there are several


def banks_by_network(parts: Sequence[tuple[FaceSet, Arrays]]) -> list[Bank]:
    """Pool the labelled face sets into one bank for each embedding network among them."""
    networks: dict[tuple[str, int], list[tuple[FaceSet, Arrays]]] = {}
    for face_set, arrays in parts:
        networks.setdefault((face_set.model, face_set.embedding.shape[1]), []).append((face_set, arrays))
    return [Bank.pooled(some) for some in networks.values()]


class NetworkMix:
    """The mix draws face sets from several banks, each embedded by its own network."""

    def __init__(self, banks: Sequence[Bank], seed: int) -> None:
        undistorted = _UNDISTORTED if len(banks) > 1 else 0
        self._parts = [
            (Simulator(bank, seed + k), SimulatedNetworks(bank, seed + k, undistorted)) for k, bank in enumerate(banks)
        ]
        # A small bank gets fewer face sets, or its people would be learned by heart.
        sizes = np.sqrt([len(bank.face_set) for bank in banks])
        self._shares = sizes / sizes.sum()

    def face_sets(self, count: int) -> Iterator[tuple[FaceSet, Levels]]:
        """Yield about `count` face sets and three excerpts of each, with their network's true levels."""
        for (simulator, networks), share in zip(self._parts, self._shares, strict=True):
            for face_set, levels in map(networks.embed, simulator.face_sets(round(share * count) or 1, sparse=True)):
                yield from ((part, levels) for part in (face_set, *simulator.excerpts(face_set)))


class SimulatedNetworks:
    """Each call of `embed` invents a network: stronger or weaker, of lower rank, and with strangers far or near.

    A share of the calls, `undistorted`, keeps the bank's own network.
    """

    def __init__(self, bank: Bank, seed: int, undistorted: float = 0) -> None:
        self._random, self._undistorted = np.random.default_rng(seed), undistorted
        directions = unit(bank.face_set.embedding)
        self._axes = np.linalg.eigh(np.cov(directions.T))[1][:, ::-1].astype(np.float32)
        self._any_axes = np.linalg.qr(self._random.normal(size=self._axes.shape))[0].astype(np.float32)
        self._same = self._pairs_of_one_person(bank, directions)

    def embed(self, face_set: FaceSet) -> tuple[FaceSet, Levels]:
        """Return the face set as a new random network would embed it, and that network's true levels."""
        random, size = self._random, len(self._axes)
        if random.random() < self._undistorted:
            return replace(face_set, model=""), _levels(self._same[0] @ self._same[1].T)
        vectors = np.vstack([unit(face_set.embedding), *self._same])
        probes = np.tile(face_set.person.max() + 1 + np.arange(len(self._same[0])), 3)
        if random.random() < 0.5:  # stronger: each person's faces draw together
            person = dense(np.append(face_set.person, probes))
            centres = sums_by(vectors, person) / np.bincount(person)[:, None]
            vectors = unit(vectors + random.uniform(0, 1) * centres[person])
        if random.random() < 0.6:  # of lower rank, along the axes of age and pose or along any
            axes = self._axes if random.random() < 0.6 else self._any_axes[:, random.permutation(size)]
            vectors = unit(vectors @ (axes * np.exp(-random.uniform(0, 7) * np.arange(size, dtype=np.float32) / size)))
        if random.random() < 0.3:  # noisier, in more dimensions
            noise = random.uniform(0, 0.7) * unit(random.normal(size=(len(vectors), size)))
            vectors = unit(np.hstack([vectors, noise]))
        if random.random() < 0.5:  # every face shares a direction
            shared = random.uniform(0, 0.93)
            lengths = np.sqrt(1 - shared) * random.lognormal(0, random.uniform(0, 0.1), (len(vectors), 1))
            vectors = unit(lengths * vectors + np.sqrt(shared) * unit(random.normal(size=vectors.shape[1])))
        first, second, _ = np.split(vectors[len(face_set) :], 3)
        # An embedding's length says less than it did, or nothing, or it varies for other reasons.
        lengths = np.linalg.norm(face_set.embedding, axis=1, keepdims=True) ** max(random.uniform(-0.6, 1.2), 0)
        lengths *= random.lognormal(0, max(random.uniform(-0.12, 0.12), 0), lengths.shape)
        return replace(face_set, embedding=lengths * vectors[: len(face_set)], model=""), _levels(first @ second.T)

    def _pairs_of_one_person(self, bank: Bank, directions: Floats) -> list[Floats]:
        """Return three people × D arrays, in which the same row holds pictures of one person.

        They pass through each simulated network, to measure its true levels.
        """
        usable = np.flatnonzero((bank.damage < RUINED) & (bank.face_set.person >= 0))
        rows: Ints = self._random.permutation(usable)
        rows = rows[
            np.unique(bank.face_set.person[rows] * (bank.image.max() + 1) + bank.image[rows], return_index=True)[1]
        ]
        _, first, counts = np.unique(bank.face_set.person[rows], return_index=True, return_counts=True)
        chosen = self._random.permutation(np.argsort(-counts, kind="stable")[:300])[:200]
        return [directions[rows[first[chosen] + step % counts[chosen]]] for step in range(3)]


def _levels(cosines: Floats) -> Levels:
    strangers = cosines[~np.eye(len(cosines), dtype=bool)]
    stranger_distance = 1 - float(strangers.mean())
    return Levels(
        stranger_distance,
        max(1 - (1 - float(np.median(cosines.diagonal()))) / stranger_distance, 0.05),
        float(strangers.std()) / stranger_distance,
    )


def fit_calibrator(bank: Bank, face_sets: Iterable[tuple[FaceSet, Levels]]) -> NetworkCalibrator:
    """Fit the levels to the face sets, and a face's quality and reliability to the bank."""
    inputs, levels = (
        np.array(column) for column in zip(*((distance_summary(a), truth) for a, truth in face_sets), strict=True)
    )
    order = np.random.default_rng(0).permutation(len(inputs))  # so that each half has every network
    inputs, wanted = inputs[order], np.log(levels[order])
    wanted[:, 0] -= inputs[:, 0]
    shape, half = PerceptronShape((64, 64), members=3, epochs=80, decay=0.001), len(inputs) // 2
    trial = fit_perceptron(inputs[:half], wanted[:half], shape._replace(members=1))
    errors = np.abs(trial(inputs[half:]) - wanted[half:])[:, 0]
    level_model, error_model = (
        fit_perceptron(inputs, wanted, shape),
        fit_perceptron(inputs[half:], errors, PerceptronShape((32, 32), 3, 20)),
    )
    targets = quality_target(bank), reliability_target(bank, unit(bank.face_set.embedding))
    weights = fit_weights(
        np.column_stack([relative_length(bank.face_set), detector_attributes(bank.face_set)]), targets
    )
    return NetworkCalibrator(level_model, error_model, weights[1:], SHARED_DIRECTIONS, weights[0])
