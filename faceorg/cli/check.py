"""`faceorg check` verifies a library, and makes or restores a backup."""

import argparse
import time
from pathlib import Path
from typing import Any

from faceorg.cli.options import Commands, add_command, positive
from faceorg.cli.terminal import report
from faceorg.errors import InputError
from faceorg.places import default_library
from faceorg.text import counted

_NEWEST = 0


def register(commands: Commands) -> None:
    either = add_command(commands, "check", check).add_mutually_exclusive_group()
    either.add_argument("--back-up", action="store_true", help="also make a backup now, if the library is sound")
    restore = "put backup N, or the newest sound one, in the database's place"
    either.add_argument("--restore", metavar="N", nargs="?", const=_NEWEST, type=positive, help=restore)


def check(options: argparse.Namespace) -> int:
    """Verify the library and list its backups, or restore one.

    Exits with 1 if the library is damaged. A restore sets the present database aside, and deletes nothing.
    """
    from faceorg.library.store import backups
    from faceorg.library.store.check import faults, policy_faults
    from faceorg.library.store.database import FILE_NAME

    folder = (options.library or default_library()).expanduser().absolute()
    file = folder / FILE_NAME
    if not file.exists() and not backups.listing(folder):
        raise InputError(f"There is no library in {folder}. `faceorg scan FOLDER` makes one.")
    if options.restore is not None:
        _restore(options, folder)
        return 0
    damage = faults(file)
    if options.back_up and not damage:
        backups.make(file)
    found, rows = damage or policy_faults(file), _backups(folder)
    lines = [f"The library {folder} is {'damaged' if found else 'sound'}.", *(f"  {fault}" for fault in found)]
    lines += ["", " BACKUP  MADE              HOLDS", *map(_line, rows)] if rows else ["It has no backups."]
    if damage and any(row["sound"] for row in rows):
        lines += ["", "`faceorg check --restore` goes back to the newest sound backup."]
    elif found and not damage:
        lines += [
            "",
            "Your corrections are safe. `faceorg learn --use 0` goes back to the policy that faceorg came with.",
        ]
    report(options, {"sound": not found, "faults": found, "backups": rows}, "\n".join(lines))
    return int(bool(found))


def _backups(folder: Path) -> list[dict[str, Any]]:
    from faceorg.library.store.backups import corrections_in, listing
    from faceorg.library.store.check import faults

    return [
        vars(one) | {"sound": not faults(one.path), "corrections": corrections_in(one.path)} for one in listing(folder)
    ]


def _line(row: dict[str, Any]) -> str:
    holds = counted(row["corrections"] or 0, "correction") if row["sound"] else "(damaged)"
    return f"{row['number']:>7}  {_when(row['made'])}  {holds}{', before an upgrade' * row['before_migration']}"


def _restore(options: argparse.Namespace, folder: Path) -> None:
    from faceorg.library.store.restore import restore

    backup, aside = restore(folder, options.restore or None)
    lines = [f"Restored backup {backup.number}, from {_when(backup.made)}."]
    if aside:
        lines.append(f"The database that it replaces is in {aside}.")
    lines.append("`faceorg scan` finds the photos that have come since.")
    report(options, {"restored": backup.number, "set_aside": aside}, "\n".join(lines))


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
