"""`faceorg people` lists the people in a library."""

import argparse
from dataclasses import asdict

from faceorg.cli.options import Commands, add_command, existing_library
from faceorg.cli.terminal import report


def register(commands: Commands) -> None:
    add_command(commands, "people", people)


def people(options: argparse.Namespace) -> None:
    """List the people: those with names first, then the others by size."""
    with existing_library(options) as library:
        everyone = library.people()
    lines = [f"{person.id:>7} {len(person.faces):>7}  {person.name or '-'}" for person in everyone]
    text = "\n".join([" PERSON   FACES  NAME", *lines]) if lines else "No people yet. `faceorg scan FOLDER` finds them."
    report(options, [asdict(person) for person in everyone], text)
