"""The command that shows and fetches the model pack."""

import argparse
from dataclasses import asdict

from faceorg.cli.options import Commands, add_command, progress_bars, report


def register(commands: Commands) -> None:
    parser = add_command(commands, "models", models)
    parser.add_argument("--install", action="store_true", help="download and prepare the pack now")


def models(options: argparse.Namespace) -> None:
    """Show the face models, their terms, and whether they are here.

    A scan fetches them when it first needs them. That download is faceorg's only use of the network.
    """
    from faceorg.vision import packs

    if options.install:
        with progress_bars() as progress:
            packs.install(options.models, progress)
    pack = packs.status(options.models)
    lines = [f"{pack.name} ({pack.megabytes} MB): {'ready' if pack.ready else 'not installed'}"]
    lines += [f"Terms:  {pack.terms}", f"Folder: {pack.folder}"]
    lines += [f"  here     {file.name}" if file.present else f"  missing  {file.url}" for file in pack.files]
    report(options, asdict(pack), "\n".join(lines))
