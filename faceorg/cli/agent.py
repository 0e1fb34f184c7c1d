"""Commands that run and train the agent on album files."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from faceorg.cli.options import (
    Commands,
    add_command,
    check_output,
    counted,
    existing_library,
    natural,
    positive,
    progress_bars,
    report,
)
from faceorg.errors import InputError

if TYPE_CHECKING:
    from faceorg.grouping.face_set import FaceSet
    from faceorg.grouping.policies.base import Policy


def register(commands: Commands) -> None:
    parser = add_command(commands, "cluster", cluster)
    parser.add_argument("album", metavar="ALBUM.npz", type=Path, help="embeddings, a row per face")
    parser.add_argument("--out", metavar="LABELS.txt", type=Path, required=True, help="the file to write")
    parser.add_argument("--policy", metavar="FILE", type=Path, help="a policy made by `faceorg train`")
    methods = "paper: that of He et al. (2018), in rounds; exact: the same, one pair at a time, which is far slower"
    parser.add_argument("--method", choices=("default", "paper", "exact"), default="default", help=methods)
    names = "hierarchical (the default), gdl, k-means, rank-order, density-peaks or random"
    parser.add_argument("--recommender", metavar="NAME", help=names)

    parser = add_command(commands, "train", train)
    sources = "labelled album files, a folder per person, the GFW layout, .bin with .meta, or demonstrations"
    parser.add_argument("sources", metavar="LABELLED", type=Path, nargs="+", help=sources)
    parser.add_argument("--out", metavar="POLICY.npz", type=Path, required=True, help="the file to write")
    methods = "default: for this network; any: adapts to any network; paper: He et al. (2018); exact: as printed there"
    parser.add_argument("--method", choices=("default", "any", "paper", "exact"), default="default", help=methods)
    parser.add_argument("--albums", metavar="N", type=positive, help="how many albums to simulate")
    parser.add_argument("--seed", metavar="N", type=natural, default=0, help="the same seed gives the same policy")


def cluster(options: argparse.Namespace) -> None:
    """Group the faces of an album file.

    Writes a label per row, and -1 for a face on its own. Needs no face model.
    With --library, it uses the policy learned there.
    """
    from faceorg.exchange.datasets.face_sets import read_face_set
    from faceorg.files import replacing
    from faceorg.grouping.episode.episode import Episode, numbered

    check_output(options.out, options.album)
    album = read_face_set(options.album)
    try:
        episode = Episode(_chosen_policy(options, album), album)
    except InputError as error:
        raise InputError(f"Cannot group {options.album}. {error}") from error
    with progress_bars() as progress:
        labels = numbered(episode.run(progress))
    with replacing(options.out) as file:
        file.write("".join(f"{label}\n" for label in labels.tolist()).encode())
    people, alone = int(labels.max()) + 1, int((labels < 0).sum())
    text = f"{counted(len(labels), 'face')}: {counted(people, 'person', 'people')}, and {alone:,} on their own."
    report(options, {"faces": len(labels), "people": people, "alone": alone}, text)


def _chosen_policy(options: argparse.Namespace, album: "FaceSet") -> "Policy":
    from faceorg.grouping.policies.files import read_policy
    from faceorg.grouping.policies.paper import EXACT
    from faceorg.grouping.policies.shipped import default_policy, shipped
    from faceorg.grouping.recommenders import RECOMMENDERS

    if options.policy:
        policy = read_policy(options.policy)
    elif options.method != "default":
        policy = shipped("paper")
    elif options.library:
        from faceorg.library.agent.policies import current_policy

        with existing_library(options) as library:
            policy = current_policy(library._open.store, album)
    else:
        policy = default_policy(album)
    if policy.model and album.model and policy.model != album.model:
        raise InputError(f"The policy is for the network {policy.model}, and these faces are from {album.model}.")
    if options.recommender and options.recommender not in RECOMMENDERS:
        raise InputError(f"There is no recommender {options.recommender!r}. Choose from {', '.join(RECOMMENDERS)}.")
    policy = policy.using(recommender=options.recommender or policy.method.recommender)
    return policy.using(**EXACT) if options.method == "exact" else policy


def train(options: argparse.Namespace) -> None:
    """Train a merge policy on labelled faces, or on demonstrations.

    It simulates albums from the faces, and learns by playing them.
    Given the files of `faceorg export demonstration`, it refits the SVM of the policy that faceorg came with.
    """
    from faceorg.grouping.policies.files import write_policy
    from faceorg.learning import default, paper
    from faceorg.learning.bank import Bank
    from faceorg.library.importing.datasets import load_labelled
    from faceorg.library.learning.pooling import demonstrations_in

    check_output(options.out, *options.sources)
    if demonstrations := demonstrations_in(options.sources):
        _train_on_demonstrations(options, demonstrations)
        return
    trainers: dict[str, Callable[..., Policy]] = {
        "default": partial(default.train_for_network, albums=options.albums or default.ALBUMS),
        "any": partial(default.train_for_any, albums=options.albums or default.ALBUMS),
        "paper": partial(paper.train_paper, albums=options.albums or paper.ALBUMS),
        "exact": partial(paper.train_paper, albums=options.albums or paper.ALBUMS, exact=True),
    }
    with progress_bars() as progress:
        parts = [(part.album, part.arrays) for part in load_labelled(options.sources, options.models, progress)]
        try:
            policy = trainers[options.method](Bank.pooled(parts), seed=options.seed, progress=progress)
        except InputError as error:
            raise InputError(f"Cannot train on {', '.join(map(str, options.sources))}: {error}.") from error
    write_policy(policy, options.out)
    count = len(policy.svm.support)
    report(options, {"out": options.out, "support": count}, f"Wrote {options.out}, with {count:,} support vectors.")


def _train_on_demonstrations(options: argparse.Namespace, paths: list[Path]) -> None:
    from faceorg.grouping.policies.files import write_policy
    from faceorg.library.learning.pooling import train_on

    check_output(options.out, *paths)
    if options.method != "default" or options.albums:
        raise InputError(f"{paths[0]} is read as a demonstration, and --method and --albums are for labelled faces.")
    with progress_bars() as progress:
        policy, verdict = train_on(paths, progress)
    write_policy(policy, options.out)
    kept = verdict.policy is not None
    figures = {name: value for name, value in verdict._asdict().items() if name != "policy"}
    text = (
        f"On {counted(verdict.held_out, 'example')}, held out by {'file' if len(paths) > 1 else 'correction'}, "
        f"the cost went from {verdict.cost_before:.0f} to {verdict.cost_after:.0f}. "
    )
    text += "Wrote the refitted policy" if kept else "That is not clearly better. Wrote the shipped policy, unchanged,"
    report(options, {"out": options.out, "kept": kept, **figures}, f"{text} to {options.out}.")
