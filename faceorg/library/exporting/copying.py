"""Copy or link photos into one folder, or into a folder per person."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from faceorg.errors import FaceorgError, InputError, cause
from faceorg.exchange.guard import owner_of
from faceorg.library.browsing import finding
from faceorg.library.exporting.destination import Destination, Unreadable
from faceorg.library.exporting.safe_names import folder_names
from faceorg.library.lookup import Who, identify
from faceorg.library.records import CopyReport, FoundPhoto, Search, Skipped
from faceorg.library.store.paths import stored_path
from faceorg.library.store.store import Store
from faceorg.progress import Progress
from faceorg.text import caseless


def export_folders(
    store: Store,
    out: Path,
    photos: Iterable[FoundPhoto] | None,
    people: Who,
    progress: Progress,
    *,
    flat: bool,
    link: bool,
) -> CopyReport:
    """Export the photos. Without `people`, everyone who has a name and is not hidden gets a folder."""
    out, report = output_folder(out), CopyReport()
    try:
        with store.transaction(write=False):
            check_folders(store, [out])
            files, chosen = _files(store, photos), identify(store, people)
            plan = {out: list(files)} if flat else _by_person(store, out, list(files), chosen)
            check_folders(store, plan)
        done, total = 0, sum(map(len, plan.values()))
        for folder, members in plan.items():
            destination = Destination(folder)
            for photo in members:
                alive = partial(progress, "Linking photos" if link else "Copying photos", done, total)
                alive()
                _put(destination, files[photo], report, alive, link=link)
                done += 1
    except OSError as error:
        kept = " The photos that are there are whole, and a second run adds the rest." if report.created else ""
        raise FaceorgError(f"Cannot {'link' if link else 'copy'} to {out}: {cause(error)}.{kept}") from error
    except UnicodeEncodeError as error:
        raise FaceorgError(f"Cannot export to {out}: {cause(error)}.") from error
    report.skipped = list(dict.fromkeys(report.skipped))
    return report


def _put(
    destination: Destination, files: list[Path], report: CopyReport, alive: Callable[[], None], *, link: bool
) -> None:
    """Copy or link the first of a photo's files that can be read."""
    problems = []
    for source in files:
        try:
            if (twin := destination.twin(source)) is None:
                report.created.append(destination.link(source) if link else destination.copy(source, alive))
            elif twin.is_symlink() and not link:
                report.skipped.append(Skipped(source, f"{twin} is a link to it; delete that to get a copy"))
            else:
                report.unchanged += 1
            return
        except Unreadable as error:
            problems.append(Skipped(source, str(error)))
    report.skipped.append(problems[0])


def _files(store: Store, photos: Iterable[FoundPhoto] | None) -> dict[int, list[Path]]:
    """Return each photo's files, starting with the one that it was found under."""
    given = finding.find(store, Search()) if photos is None else list(photos)
    if not all(isinstance(photo, FoundPhoto) for photo in given):
        raise InputError("Expected photos as `find` gives them.")
    files: dict[int, list[Path]] = {photo.id: [photo.path] for photo in given if photo.path}
    for file in store.files.of_photos(files):
        if file.photo and (path := stored_path(file.path)) not in files[file.photo]:
            files[file.photo].append(path)
    return files


def _by_person(store: Store, out: Path, photos: list[int], chosen: tuple[int, ...]) -> dict[Path, list[int]]:
    names = store.people.names()
    people = set(chosen) or set(names) - set(store.people.hidden())
    folders = folder_names({person: f"Person {person}" for person in people} | names)
    # One that differs only in case is the same folder on Windows and macOS, so it is everywhere.
    there = {caseless(path.name): path for path in sorted(out.iterdir())} if out.is_dir() else {}
    places = {person: there.get(caseless(folders[person]), out / folders[person]) for person in people}
    plan, order = defaultdict(list), {photo: place for place, photo in enumerate(photos)}
    for person, photo in store.photos.showing(people):
        if photo in order:
            plan[places[person]].append(photo)
    return {folder: sorted(plan[folder], key=order.__getitem__) for folder in sorted(plan)}


def output_folder(out: Path) -> Path:
    return Path(os.path.expanduser(out)).absolute()  # noqa: PTH111 (pathlib raises for "~*")


def check_folders(store: Store, folders: Iterable[Path]) -> None:
    """Refuse, before anything is written, a folder that is a file or is inside the library or a scanned folder."""
    scanned = [stored_path(path) for path in store.folders.all()]
    guarded = {root: f"{root}, which faceorg scans" for root in scanned} | {store.folder: "the library"}
    for folder in folders:
        if "\0" in str(folder):
            raise InputError(f"Cannot export to {str(folder)!r}: that is not a folder's name.")
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"Cannot export to {folder}: it exists, and is not a folder.")
        real = Path(os.path.realpath(folder))
        for root, what in guarded.items():
            if real.is_relative_to(os.path.realpath(root)) or any(_same(root, up) for up in (real, *real.parents)):
                raise InputError(f"Cannot export to {folder}: it is inside {what}. Choose a folder outside it.")
        if owner := owner_of(real):
            raise InputError(f"Cannot export to {folder}: it is {owner}. Choose a folder outside it.")


def _same(one: Path, other: Path) -> bool:
    """Compare two folders regardless of letter case and mounts. Some network drives number every folder 0."""
    try:
        return bool(one.stat().st_ino) and one.samefile(other)
    except OSError:
        return False
