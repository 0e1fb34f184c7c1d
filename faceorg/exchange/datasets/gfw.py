"""Read the layout of Grouping Faces in the Wild (He et al. 2018): a folder per face set, and an id per face.

The ids come from a list in that folder, or from the names of the subfolders that hold the pictures.
"""

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np

from faceorg.arrays import Floats, Ints
from faceorg.errors import InputError
from faceorg.exchange.datasets.listing import (
    PICTURES,
    Line,
    files_in,
    folders_in,
    pictures_under,
    read_lines,
    whole_number,
)
from faceorg.files import Arrays

_PASSER_BY, _JUNK = 1, 2
_RUINED = 2  # the value of the `damage` column for junk
_ID = re.compile(r"[1-9][0-9]{0,8}")


@dataclass(frozen=True, eq=False)
class GfwList:
    paths: tuple[Path, ...]
    ids: Ints
    features: Floats


def gfw_truth(ids: Ints) -> tuple[Ints, Arrays]:
    """Convert GFW ids to the `person` column and the `damage` column that training uses."""
    return np.where(ids > _JUNK, ids, -1), {"damage": np.where(ids == _JUNK, _RUINED, 0)}


def gfw_lists(root: Path) -> list[tuple[str, Path]]:
    """Return each face set's name and list file, whether `root` is one face set or holds many."""
    found = []
    for folder in (root, *folders_in(root)):
        lists = [file for file in files_in(folder, ".txt") if _is_list(file)]
        name = folder.resolve().name
        found += [(name if len(lists) == 1 else f"{name}/{file.stem}", file) for file in lists]
    return found


def gfw_folders(root: Path) -> list[tuple[str, tuple[Path, ...], Ints]]:
    """Return each face set's name, pictures and ids, or nothing unless every picture lies under SET/ID/."""
    found = []
    for face_set in folders_in(root):
        if files_in(face_set, *PICTURES):
            return []
        faces = [(picture, folder.name) for folder in folders_in(face_set) for picture in pictures_under(folder)]
        if not all(_ID.fullmatch(name) for _, name in faces):
            return []
        if faces:
            found.append((face_set.name, tuple(path for path, _ in faces), np.array([int(name) for _, name in faces])))
    # Ids count from 1, and people from 3. Without that, NAME/2020/ is a person's folder, sorted by year.
    return found if any(ids.min() <= _JUNK + 1 for _, _, ids in found) else []


def read_gfw_list(path: Path) -> GfwList:
    """Read a list with three lines per face (picture, id, feature), or four with a box before the id."""
    lines = read_lines(path)
    step = 4 if len(lines) > 1 and len(lines[1][1].split()) == 4 else 3
    if not lines or len(lines) % step:
        raise InputError(f"Cannot read {path}: a GFW list has {step} lines for each face, and this has {len(lines)}.")
    labels = lines[step - 2 :: step]
    ids = np.array([whole_number(line, path) for line in labels])
    if ids.min() < _PASSER_BY:
        raise InputError(f"Cannot read {path}: ids start at 1, but line {labels[ids.argmin()][0]} has {ids.min()}.")
    size = len(lines[step - 1][1].split())
    features = np.stack([_feature(line, size, path) for line in lines[step - 1 :: step]])
    return GfwList(tuple(_located(text, path.parent) for _, text in lines[::step]), ids, features)


def _is_list(path: Path) -> bool:
    lines = [text.lower() for _, text in read_lines(path, 4096)]
    return len(lines) > 1 and lines[0].endswith(PICTURES) and not lines[1].endswith(PICTURES)


def _feature(line: Line, size: int, path: Path) -> Floats:
    try:
        return np.array(line[1].split(), np.float32).reshape(size)
    except ValueError as error:
        raise InputError(f"Cannot read {path}: line {line[0]} should be a feature of {size} numbers.") from error


def _located(written: str, folder: Path) -> Path:
    """Return the longest tail of a path that exists in the folder, as the path may be from another machine."""
    parts = [part for part in PurePosixPath(written.replace("\\", "/")).parts if part.strip("/")]
    tails = [folder.joinpath(*parts[start:]) for start in range(len(parts))]
    return next((tail for tail in tails if tail.is_file()), folder.joinpath(*parts))
