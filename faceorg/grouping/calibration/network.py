"""Adapting to an embedding network that training never saw.

Cosines mean different things for different networks: strangers may lie at 0.05 or at 0.85. A small regression, trained
on many simulated networks and shapes of album, reads the levels off the album's own distances. The embeddings are
then shifted so that strangers lie at 0, and the policy is told the other levels.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from faceorg.arrays import Floats, dense, sigmoid, spaced, unit
from faceorg.grouping.calibration.projection import weight_for
from faceorg.grouping.calibration.quality import MEASURES, detector_traits
from faceorg.grouping.classifiers.predictors import Perceptron
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.faces import Faces
from faceorg.grouping.neighbours.search import companions

TRAITS = ("likeness of one person", "spread of strangers", "doubt", "distinctness", "measured", *MEASURES)
_HANDFUL = 12
_CRAMPED = 0.6
_STRANGERS_AT = 1.15  # times the median distance
_PROBES = 400
_GALLERY = 4000
_COPY = 1e-4  # faces nearer than this are copies, and say nothing about the network


class Levels(NamedTuple):
    apart: float
    """The usual distance, 1 - cosine, between strangers."""
    alike: float
    """The usual cosine between two faces of one person, once strangers lie at 0."""
    spread: float
    """The standard deviation of strangers' cosines, likewise."""


@dataclass(frozen=True, eq=False)
class Frame:
    """How one network's embeddings are brought to the common scale."""

    centre: Floats
    lift: float
    """A last coordinate, equal for all faces. With few people, centring removes identity too; this gives it back."""
    apart: float
    alike: float
    spread: float
    doubt: float = 0
    """The likely error of the logarithm of `apart`. Ten faces may be one person, or strangers in another network."""

    def shift(self, album: FaceSet) -> Floats:
        shifted = np.full((len(album), len(self.centre) + 1), self.lift, np.float32)
        shifted[:, :-1] = (unit(album.embedding) - self.centre) / np.sqrt(self.apart)
        return shifted


@dataclass(frozen=True, eq=False)
class NetworkCalibrator:
    reader: Perceptron
    """From `summary` to the logarithms of the `Levels`, `apart` being relative to the album's median distance."""
    doubter: Perceptron
    """From `summary` to the `Frame`'s doubt."""
    detector: Floats
    """Weights, then a bias, from the detector's traits to quality and reliability."""

    def frame(self, album: FaceSet) -> Frame:
        inputs = summary(album)
        relative, alike, spread = np.exp(self.reader(inputs[None])[0]).tolist()
        doubt = max(float(self.doubter(inputs[None])[0, 0]), 0)
        apart = min(relative * float(np.exp(inputs[0])), 1)
        if len(album) <= _HANDFUL and apart < _CRAMPED:
            # One person, or strangers in a network that crowds them? Guessing strangers costs a sixth as much.
            apart = min(apart, _STRANGERS_AT * float(np.exp(inputs[0])))
        return replace(frame_for(album, Levels(apart, alike, spread)), doubt=doubt)

    def faces(self, album: FaceSet) -> Faces:
        frame, detector = self.frame(album), detector_traits(album)
        shifted = frame.shift(album)
        quality, reliability = (detector @ self.detector[:-1] + self.detector[-1]).T
        levels = np.broadcast_to(np.array([frame.alike, frame.spread, frame.doubt], np.float32), (len(album), 3))
        traits = np.column_stack([levels, np.linalg.norm(shifted, axis=1), detector])
        return Faces(
            unit(shifted), sigmoid(quality), weight_for(reliability), dense(album.photo), traits, traits[:, :0]
        )


def frame_for(album: FaceSet, levels: Levels) -> Frame:
    sample = unit(album.embedding[spaced(np.arange(len(album)), 1500)])
    # A person of many faces must not drag the mean to itself, so a face counts less the more faces are like it.
    like = 1 - sample @ sample.T < levels.apart * (1 - max(0.7 * levels.alike, 2.5 * levels.spread))
    mean = np.average(sample, axis=0, weights=1 / np.maximum(like.sum(axis=1), 1)).astype(np.float32)
    length = max(float(mean @ mean), 1e-9)
    common = min((1 - levels.apart) / length, 1)  # the share of the mean that any stranger would have too
    return Frame(common * mean, float(np.sqrt(length * common * (1 - common) / levels.apart)), *levels)


def summary(album: FaceSet) -> Floats:
    """The logarithm of the album's median distance, then the shape of its distances in units of that."""
    gallery = unit(album.embedding[spaced(np.arange(len(album)), _GALLERY)])
    distance = np.sort(1 - gallery[spaced(np.arange(len(gallery)), _PROBES)] @ gallery.T)
    copies, rows = (distance < _COPY).sum(axis=1), np.arange(len(distance))
    if (copies == len(gallery)).all():  # one face, however many times
        distance, copies = distance + 0.5, 0 * copies
    rest = len(gallery) - 1 - copies
    ladder = distance[
        rows[:, None], copies[:, None] + (rest[:, None] * np.linspace(0, 1, 41)).astype(int) - (rest < 0)[:, None]
    ]
    median = max(float(np.median(ladder)), _COPY)
    ladder = np.log(np.maximum(ladder, _COPY) / median)
    variances = (
        np.linalg.svd(gallery[spaced(np.arange(len(gallery)), 600)] - gallery.mean(axis=0), compute_uv=False) ** 2
    )
    shares = np.cumsum(variances) / max(variances.sum(), 1e-9)
    parts: list[ArrayLike] = [
        [np.log(median), np.log(len(gallery))],
        np.quantile(ladder[:, 1:-1], [0.01, 0.05, 0.15, 0.3, 0.7, 0.85, 0.97]),
        np.quantile(ladder[:, [0, 2, 20, 36]], [0.1, 0.3, 0.6, 0.9], axis=0).ravel(),
        shares.take([0, 1, 3, 7, 15, 31], mode="clip"),
        _photo_mates(album, median),
    ]
    return np.concatenate(parts).astype(np.float32)


def _photo_mates(album: FaceSet, median: float) -> list[float]:
    """Faces of one photo are nearly always strangers to each other."""
    mate = companions(dense(album.photo))[:, 0]
    faces = spaced(np.flatnonzero(mate >= 0), _GALLERY)
    distance = 1 - (unit(album.embedding[faces]) * unit(album.embedding[mate[faces]])).sum(axis=1)
    distance = np.log(distance[distance > _COPY] / median)
    if not len(distance):
        return [0, 0, 0, 0]
    return [1, np.log(len(distance)), float(np.median(distance)), float(distance.std())]
