"""`faceorg scan` fills a library from folders of photos."""

import argparse
from dataclasses import asdict
from pathlib import Path

from faceorg.cli.options import Commands, add_command, existing_library
from faceorg.cli.terminal import list_skipped, progress_bars, report
from faceorg.text import counted


def register(commands: Commands) -> None:
    parser = add_command(commands, "scan", scan)
    parser.add_argument("folders", metavar="FOLDER", nargs="*", type=Path, help="searched with all its subfolders")
    parser.add_argument("--full", action="store_true", help="search every photo again; names and corrections are kept")


def scan(options: argparse.Namespace) -> None:
    """Add folders, or refresh the known ones; then group the new faces.

    Only new and changed photos are read. A photo that cannot be read is listed and skipped.
    """
    from faceorg.library import Library
    from faceorg.library.scanning.scan import checked_folders

    folders = checked_folders(options.folders)
    library = Library(options.library, models=options.models) if folders else existing_library(options)
    with library, progress_bars() as progress:
        result = library.scan(*folders, full=options.full, progress=progress)
        found = len(library.people())
    list_skipped(result.skipped)
    text = (
        f"Read {counted(result.photos, 'photo')} and found {counted(result.faces, 'face')} "
        f"({result.unchanged:,} unchanged, {result.missing:,} missing, {len(result.skipped):,} skipped). "
        f"The library has {counted(found, 'person', 'people')}."
    )
    if result.videos:
        text += f"\nLeft out {counted(result.videos, 'video')}."
    if result.placeholders:
        text += f"\nLeft out {counted(result.placeholders, 'photo')} held only in the cloud. Download, then scan again."
    if result.unsupported:
        kinds = ", ".join(f"{count:,} .{ending}" for ending, count in result.unsupported.items())
        pictures = counted(sum(result.unsupported.values()), "picture")
        text += f"\nLeft out {pictures} whose format faceorg does not read: {kinds}."
    report(options, asdict(result) | {"people": found}, text)
