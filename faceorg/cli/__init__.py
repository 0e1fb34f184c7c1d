"""The `faceorg` command. Each command imports what it needs when it runs, so that `--help` is quick."""

import argparse
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from faceorg.cli import check, cluster, evaluate, export, find, forget, learn, models, people, runs, scan, train
from faceorg.cli.options import add_places
from faceorg.cli.window import open_window
from faceorg.errors import FaceorgError

_DESCRIPTION = """\
Find the faces in your photos, group them into people, and correct them.
Without a command, faceorg opens its window and adds any folders given."""


def main(arguments: Sequence[str] | None = None) -> int:
    _set_up_pillow()
    try:
        options = _parse(list(sys.argv[1:] if arguments is None else arguments))
        status: int = options.run(options) or 0
        sys.stdout.flush()
    except FaceorgError as error:
        print(f"faceorg: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("faceorg: Stopped. Finished work is kept.", file=sys.stderr)
        return 130
    except BrokenPipeError:  # `faceorg people | head`, say
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


def _set_up_pillow() -> None:
    """Make the process-wide settings, which only the program may make and the `faceorg` package must not."""
    warnings.filterwarnings("ignore", module=r"PIL\.")  # its warnings about odd tags name no file
    os.environ.setdefault("PILLOW_BLOCKS_MAX", "6")  # reusing memory spares the system clearing pages for each photo


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "faceorg",
        usage="faceorg [FOLDER ...] [--library DIR] [--models DIR]\n       faceorg COMMAND ...",
        description=_DESCRIPTION,
        epilog="`faceorg COMMAND --help` explains each command.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"faceorg {version('faceorg')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", prog="faceorg", required=True)
    for module in (scan, find, people, export, check, cluster, train, evaluate, learn, runs, models, forget):
        module.register(commands)
    if (arguments[:1] and arguments[0] in commands.choices) or {"-h", "--help", "--version"} & {*arguments}:
        return parser.parse_args(arguments)
    window = argparse.ArgumentParser("faceorg", usage=parser.usage)
    window.add_argument("folders", nargs="*", type=Path)
    add_places(window)
    window.set_defaults(run=open_window)
    options = window.parse_intermixed_args(arguments)
    for folder in options.folders:
        if str(folder) in commands.choices and not folder.is_dir():
            window.error(f"put the command first: faceorg {folder} ...")
    return options
