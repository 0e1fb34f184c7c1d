"""Read the data of Chen et al. (2022): a .bin of float32 rows, and a .meta with a label per line."""

from pathlib import Path

import numpy as np

from faceorg.errors import InputError, explained
from faceorg.exchange.datasets.face_sets import face_set_from
from faceorg.exchange.datasets.listing import read_lines, whole_number
from faceorg.grouping.face_set import FaceSet

_FOLDERS = {".bin": "features", ".meta": "labels"}  # the published sets keep the two apart


def read_bin_meta(path: Path) -> FaceSet:
    """Read both files, given the path of either. The embedding's length follows from their sizes."""
    if not path.exists():
        raise InputError(f"Cannot read {path}: it does not exist.")
    rows, labels = _partner(path, ".bin"), _partner(path, ".meta")
    person = np.array([whole_number(line, labels) for line in read_lines(labels)], np.int64)
    if not len(person):
        raise InputError(f"Cannot read {labels}: it has no labels.")
    with explained(f"Cannot read {rows}", InputError):
        size = rows.stat().st_size
        if not size or size % (4 * len(person)):
            raise InputError(
                f"Cannot read {rows}: its {size:,} bytes do not make a float32 row "
                f"for each of the {len(person):,} labels in {labels}."
            )
        embedding = np.fromfile(rows, "<f4").reshape(len(person), -1)
    return face_set_from({"embedding": embedding, "person": np.maximum(person, -1)}, rows)


def _partner(path: Path, suffix: str) -> Path:
    if path.suffix.lower() == suffix:
        return path
    beside = path.with_suffix(suffix)
    for place in (beside, path.with_suffix(suffix.upper()), path.parent / ".." / _FOLDERS[suffix] / beside.name):
        if place.is_file():
            return place
    raise InputError(f"Cannot read {path}: it needs {beside.name} beside it.")
