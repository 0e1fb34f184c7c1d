"""`faceorg import` fills a library from another program's catalogue."""

import argparse
from dataclasses import asdict
from pathlib import Path

from faceorg.cli.options import Commands, add_command
from faceorg.cli.terminal import list_skipped, progress_bars, report
from faceorg.errors import InputError
from faceorg.places import default_library


def register(commands: Commands) -> None:
    parser = add_command(commands, "import", import_catalogue)
    parser.add_argument("catalogue", metavar="CATALOGUE", type=Path, help="digikam4.db, or a .photoslibrary")
    parser.add_argument("--photos", metavar="DIR", type=Path, help="the folder where its photos are now")


def import_catalogue(options: argparse.Namespace) -> None:
    """Add the photos, named faces and corrected dates of digiKam or Apple Photos.

    The catalogue is not changed, and its trash is left out. Importing it again adds only what is new.
    """
    from faceorg.exchange.catalogues.reading import PhotosNotFound, read_catalogue
    from faceorg.library.open_library import OpenLibrary
    from faceorg.library.scanning import catalogue as importing

    try:
        catalogue = read_catalogue(options.catalogue, options.photos)  # first, so that a bad one makes no library
    except PhotosNotFound as error:
        raise InputError(f"{error} The option for that is --photos DIR.") from error
    with OpenLibrary(options.library or default_library(), options.models) as library, progress_bars() as progress:
        result = importing.import_catalogue(library, catalogue, progress)
    list_skipped(result.skipped)
    report(options, asdict(result), "\n".join(importing.describe(result)))
