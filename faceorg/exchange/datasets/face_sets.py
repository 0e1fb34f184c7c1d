"""Read a face set from an album file, which is an .npz with a row per face."""

from pathlib import Path

from faceorg.errors import InputError
from faceorg.files import Arrays, read_arrays
from faceorg.grouping.face_set import COLUMNS, FaceSet
from faceorg.text import decode_text


def read_face_set(path: Path) -> FaceSet:
    return face_set_from(read_arrays(path, "album"), path)


def face_set_from(arrays: Arrays, path: Path) -> FaceSet:
    """Check arrays and make a face set of them. Errors name `path` as their source."""
    try:
        if "embedding" not in arrays:
            raise InputError(f"it has no 'embedding' array, only {sorted(arrays)}")
        return FaceSet.of(model=_model(arrays), **{name: arrays[name] for name in COLUMNS if name in arrays})
    except InputError as error:
        raise InputError(f"Cannot read the album {path}: {error}.") from error


def _model(arrays: Arrays) -> str:
    if "model" not in arrays:
        return ""
    if arrays["model"].size != 1 or arrays["model"].dtype.kind not in "US":
        raise InputError("'model' must be one string")
    name = arrays["model"].item()
    return decode_text(name, "replace") if isinstance(name, bytes) else str(name)
