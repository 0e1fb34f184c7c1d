"""Train one policy on several people's demonstrations."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from faceorg.errors import InputError
from faceorg.exchange.datasets.listing import files_in
from faceorg.exchange.demonstrations import Demonstration, is_demonstration, read_demonstration
from faceorg.grouping.classifiers.examples import Examples
from faceorg.grouping.face_set import FaceSet
from faceorg.grouping.policies.default import DefaultPolicy
from faceorg.grouping.policies.files import default_policy
from faceorg.learning.corrections import Verdict, learn
from faceorg.progress import Progress


def demonstrations_in(sources: Sequence[Path]) -> list[Path]:
    """Return all the files among these sources if any is a demonstration, so that a damaged one is reported."""
    paths = [path for source in sources for path in (source.is_dir() and files_in(source, ".npz")) or [source]]
    return paths if any(map(is_demonstration, paths)) else []


def train_on(paths: Sequence[Path], progress: Progress) -> tuple[DefaultPolicy, Verdict]:
    """Refit the shipped policy for their network, if that is clearly better. Files are held out whole."""
    shown = [read_demonstration(path) for path in paths]
    policy = default_policy(FaceSet.of(np.ones((1, shown[0].dimensions)), shown[0].model))
    widths = len(policy.perceptron.low), len(policy.names)  # without the evidence from dates, and with it
    seen: dict[bytes, Path] = {}
    for path, one in zip(paths, shown, strict=True):
        content = one.example.features.tobytes()
        if _network(one) != _network(shown[0]):
            raise InputError(
                f"Cannot train on {path}: it is from {_network(one)}, and {paths[0]} from {_network(shown[0])}."
            )
        if one.features_version != policy.evidence_version or one.example.features.shape[1] not in widths:
            raise InputError(
                f"Cannot train on {path}: its features are another faceorg's. Export it with this version."
            )
        if not len(one.example):
            raise InputError(f"Cannot train on {path}: it has no examples.")
        if content in seen:
            raise InputError(f"Cannot train on {path}: it has the same examples as {seen[content]}.")
        seen[content] = path
    examples = Examples.joined([_widened(one.example, len(policy.names)) for one in shown])
    by_file = np.repeat(np.arange(len(shown)), [len(one.example) for one in shown])
    parts = by_file if len(shown) > 1 else shown[0].example_correction
    verdict = learn(policy, examples, parts, np.ones(len(examples), bool), progress)
    return verdict.policy or policy, verdict


def _widened(examples: Examples, width: int) -> Examples:
    """Give examples that lack the evidence from dates that of undated faces, which is all zeros."""
    return replace(examples, features=np.pad(examples.features, ((0, 0), (0, width - examples.features.shape[1]))))


def _network(one: Demonstration) -> str:
    return f"{one.model or 'an unnamed network'} ({one.dimensions} dimensions)"
