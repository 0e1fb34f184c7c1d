"""Choose a photo's date from the most reliable source that has one."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from faceorg.photos.metadata import seconds
from faceorg.photos.picture import Picture
from faceorg.text import decode_text

_LONGEST_SIDECAR = 2**20
_TAKEOUT_STEM = 46  # characters that Takeout keeps of a sidecar's name, before "(1).json"
_LATEST = 4_102_444_800  # the year 2100
_EDITED = re.compile(
    r"-(edited|effects|bearbeitet|modifié|editado|modificato|bewerkt|edytowane|編集済み)$", re.IGNORECASE
)
_COPY = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
_IN_NAME = re.compile(
    r"(?<!\d)((?:19|20)\d\d)([-_.]?)(\d\d)\2(\d\d)"
    r"(?:(?:[-_ T]| at )?(\d\d?)[-_.:h]?(\d\d)[-_.:m]?(\d\d)(?:\d{3})?(?:\s?([AP])M)?)?(?!\d)"
)


def date_for(picture: Picture, path: bytes | str | os.PathLike[str], modified: float) -> float:
    """Return seconds since 1970, from EXIF, XMP, a Takeout sidecar or the file's name, or else `modified`."""
    if picture.taken is not None:
        return picture.taken
    file = Path(os.fsdecode(path))
    for source in (_from_takeout, _from_name):
        if (taken := source(file)) is not None:
            return taken
    return modified


def _from_takeout(file: Path) -> float | None:
    for name in dict.fromkeys(_sidecar_names(file)):
        sidecar = file.with_name(name)
        with suppress(OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
            if sidecar.is_file() and sidecar.stat().st_size <= _LONGEST_SIDECAR:
                fields = json.loads(decode_text(sidecar.read_bytes(), "replace"))
                taken = float(fields["photoTakenTime"]["timestamp"])
                if 1 < abs(taken) < _LATEST:  # 0 and -1 stand for unknown
                    return taken
    return None


def _sidecar_names(file: Path) -> Iterator[str]:
    """Yield the names that Google Takeout may have given the photo's sidecar.

    Takeout cuts long names, moves the "(1)" of a repeated name to the end, and gives an edited copy no sidecar.
    """
    numbered = _COPY.fullmatch(file.stem)
    stem, number = numbered.groups("") if numbered else (file.stem, "")
    for base, copy in ((file.stem, ""), (stem, number), (_EDITED.sub("", stem), number)):
        for name in (f"{base}{file.suffix}.supplemental-metadata", base + file.suffix, base):
            yield f"{name}{copy}.json"
            yield f"{name[:_TAKEOUT_STEM]}{copy}.json"


def _from_name(file: Path) -> float | None:
    for match in _IN_NAME.finditer(file.stem):
        day = int(match[1]), int(match[3]), int(match[4])
        hour, minute, second = (int(match[group] or 0) for group in (5, 6, 7))
        if match[8]:
            hour = hour % 12 + (12 if match[8] == "P" else 0)
        for taken in (seconds(*day, hour, minute, second), seconds(*day, 0, 0, 0)):
            if taken is not None:
                return taken
    return None
