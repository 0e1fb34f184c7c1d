"""Commands that run and train the agent on album files."""

import argparse
from pathlib import Path

from faceorg.cli.options import Commands, add_command, check_output, counted, natural, positive, progress_bars, report
from faceorg.errors import InputError


def register(commands: Commands) -> None:
    parser = add_command(commands, "cluster", cluster)
    parser.add_argument("album", metavar="ALBUM.npz", type=Path, help="embeddings, a row per face")
    parser.add_argument("--out", metavar="LABELS.txt", type=Path, required=True, help="the file to write")
    parser.add_argument("--policy", metavar="FILE", type=Path, help="a policy made by `faceorg train`")
    parser = add_command(commands, "train", train)
    parser.add_argument("bank", metavar="BANK.npz", type=Path, help="an album file with a `person` column")
    parser.add_argument("--out", metavar="POLICY.npz", type=Path, required=True, help="the file to write")
    parser.add_argument("--albums", metavar="N", type=positive, default=176, help="how many albums to simulate")
    parser.add_argument("--seed", metavar="N", type=natural, default=0, help="the same seed gives the same policy")


def cluster(options: argparse.Namespace) -> None:
    """Group the faces of an album file.

    Writes a label per row, and -1 for a face on its own. Needs no face model.
    """
    from faceorg.exchange.albums import read_album
    from faceorg.files import replacing
    from faceorg.grouping.episode import Episode, numbered
    from faceorg.grouping.policies.files import read_policy
    from faceorg.grouping.policies.shipped import default_policy

    check_output(options.out, options.album)
    album = read_album(options.album)
    policy = read_policy(options.policy) if options.policy else default_policy(album)
    with progress_bars() as progress:
        labels = numbered(Episode(policy, album).run(progress))
    with replacing(options.out) as file:
        file.write("".join(f"{label}\n" for label in labels.tolist()).encode())
    people, alone = int(labels.max()) + 1, int((labels < 0).sum())
    text = f"{counted(len(labels), 'face')}: {counted(people, 'person', 'people')}, and {alone:,} on their own."
    report(options, {"faces": len(labels), "people": people, "alone": alone}, text)


def train(options: argparse.Namespace) -> None:
    """Train a merge policy on labelled faces.

    It simulates albums from the faces, and learns by imitation.
    """
    from faceorg.exchange.albums import album_from
    from faceorg.files import read_arrays
    from faceorg.grouping.policies.files import write_policy
    from faceorg.learning import paper
    from faceorg.learning.bank import Bank

    check_output(options.out, options.bank)
    arrays = read_arrays(options.bank, "album")
    album = album_from(arrays, options.bank)
    try:
        with progress_bars() as progress:
            policy = paper.train_paper(Bank.of(album, arrays), options.albums, options.seed, progress)
    except InputError as error:
        raise InputError(f"Cannot train on {options.bank}: {error}.") from error
    write_policy(policy, options.out)
    count = len(policy.svm.support)
    report(options, {"out": options.out, "support": count}, f"Wrote {options.out}, with {count:,} support vectors.")
