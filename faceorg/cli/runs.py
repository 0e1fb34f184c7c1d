"""`faceorg runs` lists the runs of a library."""

import argparse
from dataclasses import asdict

from faceorg.cli.options import Commands, add_command, existing_library
from faceorg.cli.terminal import report


def register(commands: Commands) -> None:
    add_command(commands, "runs", runs)


def runs(options: argparse.Namespace) -> None:
    """List the runs: named series of corrections, which can be exported one by one."""
    with existing_library(options) as library:
        found = library.runs()
    lines = [f"{r.id:>4} {r.corrections:>12} {r.cost:>7}  {r.name}{'' if r.ended else ' (open)'}" for r in found]
    text = "\n".join([" RUN  CORRECTIONS    COST  NAME", *lines]) if lines else "No runs yet. Start one under Effort."
    report(options, [asdict(run) for run in found], text)
