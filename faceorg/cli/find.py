"""`faceorg find` lists photos, and manages saved searches."""

import argparse
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from faceorg.cli.options import Commands, add_command, existing_library
from faceorg.cli.terminal import printing, report
from faceorg.errors import InputError

if TYPE_CHECKING:
    from faceorg.library import Library


def register(commands: Commands) -> None:
    parser = add_command(commands, "find", find)
    add_search(parser)
    parser.add_argument("-0", "--null", action="store_true", help="end each path with a zero byte, for xargs -0")
    saving = parser.add_argument_group("saved searches").add_mutually_exclusive_group()
    saving.add_argument("--save", metavar="NAME", help="also save this search")
    saving.add_argument("--list", action="store_true", help="list the saved searches")
    saving.add_argument("--delete", metavar="NAME", help="delete a saved search; no photo is touched")


def find(options: argparse.Namespace) -> None:
    """List photos by words, people, dates, folder and rating, oldest first.

    A person is an id from `faceorg people`, a name, or a part of a name that only one person has.
    """
    with existing_library(options) as library:
        if options.list or options.delete is not None:
            _manage(options, library)
            return
        terms = search_terms(options)
        photos = library.find(**terms) if options.saved is None else library.find_saved(options.saved)
        if options.save is not None:
            library.save_search(options.save, **terms)
    if options.json:
        report(options, [asdict(photo) for photo in photos], "")
        return
    paths = [photo.path for photo in photos if photo.path]
    if not paths:
        print("No photo files match.", file=sys.stderr)
    # As bytes, since a name need not be valid text and the next program must be able to open it.
    with printing():
        sys.stdout.buffer.writelines(os.fsencode(path) + (b"\0" if options.null else b"\n") for path in paths)


def add_search(parser: argparse.ArgumentParser) -> None:
    search = parser.add_argument_group("search")
    several: dict[str, Any] = {"metavar": "PERSON", "type": _person, "default": []}
    search.add_argument("all_of", nargs="*", help="with all of these people", **several)
    search.add_argument("--any", dest="any_of", nargs="+", action="extend", help="with any of these", **several)
    search.add_argument("--without", nargs="+", action="extend", help="with none of these", **several)
    search.add_argument("--only", action="store_true", help="with nobody else")
    search.add_argument("--since", metavar="DATE", help="from this year, month or day: 2019, 2019-07 or 2019-07-14")
    search.add_argument("--until", metavar="DATE", help="to the end of this one")
    search.add_argument("--folder", metavar="DIR", type=Path, help="in this folder, or below it")
    search.add_argument("--text", metavar="WORDS", help="with all of these words: names, dates, places, captions…")
    search.add_argument("--favourite", action="store_true", help="among the favourites")
    search.add_argument("--min-rating", metavar="STARS", type=int, help="with at least this many stars")
    search.add_argument("--saved", metavar="NAME", help="use a saved search instead")


def _person(text: str) -> int | str:
    return int(text) if text.isascii() and text.isdecimal() else text


def search_terms(options: argparse.Namespace) -> dict[str, Any]:
    keys = "all_of", "any_of", "without", "only", "since", "until", "folder", "text", "favourite", "min_rating"
    terms = {key: getattr(options, key) for key in keys}
    if options.saved is not None and (any(terms.values()) or getattr(options, "save", None) is not None):
        raise InputError("--saved is a whole search: give no people, dates, folder or --save with it.")
    return terms


def _manage(options: argparse.Namespace, library: "Library") -> None:
    if any(search_terms(options).values()) or options.saved is not None:
        raise InputError("--list and --delete take no search.")
    if options.delete is not None:
        library.delete_search(options.delete)
        report(options, {"deleted": options.delete}, f"Deleted the saved search “{options.delete}”.")
        return
    counts = {name: len(library.find_saved(name)) for name in library.saved_searches()}
    lines = [f"{count:>7}  {name}" for name, count in counts.items()]
    text = "\n".join([" PHOTOS  NAME", *lines]) if lines else "No saved searches yet. --save NAME makes one."
    report(options, [{"name": name, "photos": count} for name, count in counts.items()], text)
