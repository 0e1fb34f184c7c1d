"""Commands that read a library."""

import argparse
from dataclasses import asdict
from pathlib import Path

from faceorg.cli import find
from faceorg.cli.options import (
    Commands,
    add_command,
    check_output,
    counted,
    existing_library,
    list_skipped,
    positive,
    progress_bars,
    report,
)


def register(commands: Commands) -> None:
    add_command(commands, "people", people)
    export = commands.add_parser("export", help="Write what the library knows to files.")
    exports = export.add_subparsers(title="what to export", metavar="WHAT", required=True)
    find.register_export(exports)
    parser = add_command(exports, "faces", export_faces)
    parser.add_argument("--out", metavar="FILE.csv", type=Path, required=True, help="the file to write")
    parser = add_command(exports, "xmp", export_xmp)
    parser.add_argument("--dry-run", action="store_true", help="list what would change, and write nothing")
    parser.add_argument("--unconfirmed", action="store_true", help="also write the faces that you have not confirmed")
    parser = add_command(exports, "album", export_album)
    parser.add_argument("--out", metavar="ALBUM.npz", type=Path, required=True, help="the file to write")
    parser = add_command(exports, "demonstration", export_demonstration)
    parser.add_argument("--out", metavar="FILE.npz", type=Path, required=True, help="the file to write")
    one = "only this run, as numbered by `faceorg runs`"
    parser.add_argument("--run", dest="only", metavar="N", type=positive, help=one)
    private = "any of names, times, paths, pixels and embeddings"
    parser.add_argument("--include", metavar="WHAT", nargs="+", action="extend", default=[], help=private)


def people(options: argparse.Namespace) -> None:
    """List the people: those with names first, then the others by size."""
    with existing_library(options) as library:
        everyone = library.people()
    lines = [f"{person.id:>7} {len(person.faces):>7}  {person.name or '-'}" for person in everyone]
    text = "\n".join([" PERSON   FACES  NAME", *lines]) if lines else "No people yet. `faceorg scan FOLDER` finds them."
    report(options, [asdict(person) for person in everyone], text)


def export_faces(options: argparse.Namespace) -> None:
    """Write a CSV file with a row per face.

    The columns are face, path, x, y, width, height, person, name and confirmed.
    """
    check_output(options.out)
    with existing_library(options) as library:
        count = library.export_faces(options.out)
    report(options, {"faces": count, "out": options.out}, f"Wrote {counted(count, 'face')} to {options.out}.")


def export_xmp(options: argparse.Namespace) -> None:
    """Write confirmed names to XMP sidecars, as face regions and keywords.

    Photos are never changed, and all else in a sidecar is kept. One that cannot be used is listed and left alone.
    """
    with existing_library(options) as library, progress_bars() as progress:
        result = library.export_xmp(dry_run=options.dry_run, unconfirmed=options.unconfirmed, progress=progress)
    list_skipped(result.skipped)
    lines = [f"Would create {path}" for path in result.created] + [f"Would update {path}" for path in result.updated]
    text = (
        f"{'Would write' if options.dry_run else 'Wrote'} {counted(len(lines), 'sidecar')} "
        f"({len(result.created):,} new); {result.unchanged:,} up to date, {len(result.skipped):,} skipped."
    )
    if result.unconfirmed:
        text += f" Left out {counted(result.unconfirmed, 'named face')} that you have not confirmed: see --unconfirmed."
    report(options, asdict(result), "\n".join([*lines, text]) if options.dry_run else text)


def export_album(options: argparse.Namespace) -> None:
    """Write an album file, labelled with the people as they are now.

    `faceorg train` and `faceorg evaluate` read it. It holds embeddings and dates, but no names or paths.
    """
    check_output(options.out)
    with existing_library(options) as library:
        count = library.export_album(options.out)
    report(options, {"faces": count, "out": options.out}, f"Wrote {counted(count, 'face')} to {options.out}.")


def export_demonstration(options: argparse.Namespace) -> None:
    """Write your corrections and their examples, for `faceorg train`.

    Names, clock times, paths, pixels and embeddings are left out unless you ask for them.
    """
    check_output(options.out)
    with existing_library(options) as library:
        count = library.export_demonstration(options.out, options.only, include=options.include)
    text = f"Wrote {counted(count, 'correction')} to {options.out}."
    report(options, {"corrections": count, "out": options.out}, text)
