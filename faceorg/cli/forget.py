"""`faceorg forget` deletes a person or a folder's photos from a library for good."""

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from faceorg.cli.options import Commands, add_command, existing_library
from faceorg.cli.terminal import agrees, report
from faceorg.errors import FaceorgError, InputError
from faceorg.text import counted

if TYPE_CHECKING:
    from faceorg.library import Library
    from faceorg.library.records import Person


def register(commands: Commands) -> None:
    parser = add_command(commands, "forget", forget)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--person", metavar="WHO", help="a name, or an id from `faceorg people`")
    what.add_argument("--folder", metavar="DIR", help="an added folder, or one inside it")
    what.add_argument("--missing", action="store_true", help="the photos that were deleted or excluded")
    parser.add_argument("--yes", action="store_true", help="do not ask first")


def forget(options: argparse.Namespace) -> None:
    """Forget a person, or a folder's photos, for good.

    This cannot be undone, and it also deletes the library's backups and learned policies.
    Photos and sidecars are not touched.
    """

    with existing_library(options) as library:
        if options.person is not None:
            person = _person(library, options.person)
            _confirm(options, f"{person.name or f'person {person.id}'} ({counted(len(person.faces), 'face')})")
            gone = library.forget_person(person.id)
        elif options.folder is not None:
            _confirm(options, f"the photos in {Path(options.folder)}")
            gone = library.forget_folder(options.folder)
        else:
            _confirm(options, "the missing photos")
            gone = library.forget_missing()
    photos = f" and {counted(gone.photos, 'photo')}" if gone.photos else ""
    report(options, asdict(gone), f"Forgot {counted(gone.faces, 'face')}{photos}.")


def _person(library: "Library", who: str) -> "Person":
    from faceorg.library.lookup import people_called, tidy_name
    from faceorg.library.open_library import OpenLibrary

    name = tidy_name(who) or ""
    with OpenLibrary(library.path) as opened:
        called = people_called(opened.store, name, exact=True)
    found = [person for person in library.people() if person.id in called or str(person.id) == name]
    if not found:
        raise InputError(f"This library has no person {who!r}. `faceorg people` lists them.")
    if len(found) > 1:
        raise InputError(f"{who!r} may mean the people {', '.join(str(one.id) for one in found)}. Give one id.")
    return found[0]


def _confirm(options: argparse.Namespace, what: str) -> None:
    if not (options.yes or agrees(f"Forget {what} for good, and delete the backups?")):
        raise FaceorgError(f"Nothing was forgotten. To forget {what} for good, answer yes or add --yes.")
