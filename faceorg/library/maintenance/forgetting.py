"""Forgetting a person or a folder for good. It is no correction, and cannot be undone.

- Only the library's own folder is written: never a photo or a sidecar.
- Every learned policy goes, since one may hold examples whose corrections have left the journal.
- Every backup goes, so a damaged library is refused.
"""

import json
import os
from collections.abc import Callable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from faceorg.errors import FaceorgError, InputError
from faceorg.library.browsing.searches import outliving_merges
from faceorg.library.corrections import people as corrections
from faceorg.library.journal.pruning import journal_of, prune
from faceorg.library.maintenance import wiping
from faceorg.library.open_library import OpenLibrary
from faceorg.library.scanning.file_index import FileIndex
from faceorg.library.store import check
from faceorg.library.store.database import AMONG, HAS_FACES, Catalogue, listed
from faceorg.library.store.forgotten_boxes import UNHEARD
from faceorg.photos.walk import prefixes

_PEOPLE_TERMS = ("all_of", "any_of", "without")


@dataclass(frozen=True)
class Forgotten:
    faces: int
    photos: int


def forget_person(library: OpenLibrary, person: int) -> Forgotten:
    """Their photos stay in the library, with a blank where each face was."""
    [person] = corrections.ids([person], "person")
    with _for_good(library) as catalogue:
        faces = set(catalogue.column(f"SELECT id FROM faces WHERE person {AMONG}", listed([person])))
        if not faces:
            raise InputError(f"This library has no person {person}.")
        people = _emptied(catalogue, faces)
        names = _names(catalogue, faces, people)
        people |= {one for one, name in _named(catalogue, faceless=True) if name in names}
        sql = f"INSERT INTO blanks SELECT id, photo, x, y, width, height FROM faces WHERE x NOT NULL AND id {AMONG}"
        catalogue.run(sql, listed(faces))
        _delete(catalogue, faces, people, names)
        _delete_file_names(catalogue, names)
        wiping.note(catalogue, faces, [])
    return Forgotten(len(faces), 0)


def forget_folder(library: OpenLibrary, folder: str | os.PathLike[str]) -> Forgotten:
    """It need not exist any more. A photo that has a copy in another folder stays."""
    if not os.fspath(folder):
        raise InputError("Name the folder to forget.")
    typed = os.path.abspath(os.path.expanduser(folder))  # noqa: PTH100, PTH111 (never raise)
    path = os.fsencode(os.path.realpath(typed))
    with _for_good(library) as catalogue:
        if FileIndex(catalogue).any_in(os.fsencode(typed)):  # a link inside an added folder keeps its own name
            path = os.fsencode(typed)
        inside = prefixes([path])
        files = [row for row in catalogue.rows("SELECT path, photo FROM files") if row[0].startswith(inside)]
        roots = catalogue.column("SELECT path FROM folders")
        own = [root for root in roots if prefixes([root])[0].startswith(inside)]
        if not files and not own:
            raise InputError(f"This library has nothing from the folder {Path(folder)}.")
        catalogue.run_many("DELETE FROM files WHERE path = ?", [row[:1] for row in files])
        catalogue.run_many("DELETE FROM folders WHERE path = ?", [(root,) for root in own])
        _exclude(catalogue, path, roots)
        _delete_searches(catalogue, lambda terms: os.fsencode(terms.get("folder", "") + os.sep).startswith(inside))
        return _delete_photos(catalogue, _without_files(catalogue) & {photo for _, photo in files})


def forget_missing(library: OpenLibrary) -> Forgotten:
    """The photos that were deleted or excluded. The library no longer knows which folder they were in."""
    with _for_good(library) as catalogue:
        if not (photos := _without_files(catalogue)):
            raise InputError("This library has no missing photos.")
        return _delete_photos(catalogue, photos)


@contextmanager
def _for_good(library: OpenLibrary) -> Iterator[Catalogue]:
    catalogue = library.store
    catalogue.require_writable()
    if faults := check.faults(catalogue.file):
        raise FaceorgError(f"Nothing was forgotten, since the library is damaged. {faults[0]} Run `faceorg check`.")
    with catalogue.transaction():
        yield catalogue
    wiping.finish(catalogue, library.thumbnails)


def _exclude(catalogue: Catalogue, path: bytes, roots: list[bytes]) -> None:
    """Or the next scan of the folder round it would bring it back."""
    rules = catalogue.setting("exclusions", [])
    if path.startswith(prefixes(roots)) and os.fsdecode(path) not in rules:
        catalogue.set_setting("exclusions", [*rules, os.fsdecode(path)])


def _without_files(catalogue: Catalogue) -> set[int]:
    sql = "SELECT id FROM photos WHERE width NOT NULL AND NOT EXISTS (SELECT 1 FROM files WHERE photo = photos.id)"
    return set(catalogue.column(sql))


def _delete_photos(catalogue: Catalogue, photos: Set[int]) -> Forgotten:
    faces = set(catalogue.column(f"SELECT id FROM faces WHERE photo {AMONG}", listed(photos)))
    _delete(catalogue, faces, _emptied(catalogue, faces), set())
    catalogue.run(f"DELETE FROM photos WHERE id {AMONG}", listed(photos))
    wiping.note(catalogue, faces, photos)
    return Forgotten(len(faces), len(photos))


def _emptied(catalogue: Catalogue, faces: Set[int]) -> set[int]:
    """The people who have or ever had one of these faces, and have no other."""
    sql = f"SELECT person FROM faces WHERE id {AMONG} UNION SELECT person FROM file_names WHERE face {AMONG}"
    people = set(catalogue.column(sql, listed(faces), listed(faces)))
    for writes in journal_of(catalogue).values():
        people.update(*((w.old, w.new) for w in writes if w.field == "person" and not faces.isdisjoint(w.keys)))
    others = catalogue.column(f"SELECT DISTINCT person FROM faces WHERE NOT id {AMONG}", listed(faces))
    return people - {None, *others}


def _names(catalogue: Catalogue, faces: Set[int], people: Set[int]) -> set[str]:
    """All that they were ever called, except what someone else is called now."""
    names = set(catalogue.column(f"SELECT name FROM file_names WHERE face {AMONG}", listed(faces)))
    names.update(catalogue.column(f"SELECT name FROM people WHERE id {AMONG}", listed(people)))
    for writes in journal_of(catalogue).values():
        names.update(*((w.old, w.new) for w in writes if w.field == "name" and not people.isdisjoint(w.keys)))
    return names - {None, UNHEARD, *(name for one, name in _named(catalogue, faceless=False) if one not in people)}


def _named(catalogue: Catalogue, *, faceless: bool) -> list[tuple[int, str]]:
    return catalogue.rows(f"SELECT id, name FROM people WHERE name NOT NULL AND {HAS_FACES} != ?", faceless)


def _delete(catalogue: Catalogue, faces: Set[int], people: Set[int], names: Set[str]) -> None:
    with outliving_merges(catalogue):
        prune(catalogue, faces, people, names)
    for table in ("embeddings", "refusals", "skips"):
        catalogue.run(f"DELETE FROM {table} WHERE face {AMONG}", listed(faces))
    catalogue.run(f"DELETE FROM faces WHERE id {AMONG}", listed(faces))
    catalogue.run(f"UPDATE people SET cover = NULL WHERE cover {AMONG}", listed(faces))
    catalogue.run(f"DELETE FROM refusals WHERE person {AMONG}", listed(people))
    catalogue.run(f"UPDATE file_names SET person = NULL WHERE person {AMONG}", listed(people))
    catalogue.run(f"DELETE FROM people WHERE id {AMONG}", listed(people))
    _delete_searches(catalogue, lambda terms: any(people & {*terms.get(part, ())} for part in _PEOPLE_TERMS))
    catalogue.run("DELETE FROM learnings")
    catalogue.set_setting("policy", 0)
    catalogue.set_setting("edition", catalogue.setting("edition", 0) + 1)


def _delete_searches(catalogue: Catalogue, affected: Callable[[dict[str, Any]], bool]) -> None:
    """Their names may give away what they looked for."""
    rows = catalogue.rows("SELECT name, search FROM searches")
    catalogue.run_many("DELETE FROM searches WHERE name = ?", [row[:1] for row in rows if affected(json.loads(row[1]))])


def _delete_file_names(catalogue: Catalogue, names: Set[str]) -> None:
    sql = "UPDATE OR REPLACE file_names SET name = ?, person = NULL WHERE name = ?"
    catalogue.run_many(sql, [(UNHEARD, name) for name in names])
    sql = """UPDATE files SET xmp = NULL WHERE xmp NOT NULL AND photo IN
             (SELECT photo FROM blanks UNION SELECT photo FROM faces JOIN file_names ON face = id WHERE name = ?)"""
    catalogue.run(sql, UNHEARD)
    # A packet may also name them in a keyword. Once it is imported, the library can do without it.
    catalogue.run_many("UPDATE files SET xmp = NULL WHERE instr(xmp, ?) AND NOT unread", [(n.encode(),) for n in names])
