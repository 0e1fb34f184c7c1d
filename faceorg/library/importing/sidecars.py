"""Find the XMP sidecars that belong to a photo file."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from faceorg.library.store.store import Store
from faceorg.photos.formats import RAW_SUFFIXES


class Sidecars:
    """Find sidecars, listing each folder only once for a run of photos."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._in = lru_cache(64)(_sidecars_in)

    def of(self, path: Path, photo: int) -> list[Path]:
        """Return the sidecars that exist: a.jpg.xmp, then a.xmp, in any letter case."""
        there = self._in(path.parent)
        short = _spelt_like(there, path.stem + ".xmp")
        return _spelt_like(there, path.name + ".xmp") + (short if short and self._owns_stem(path, photo) else [])

    def _owns_stem(self, path: Path, photo: int) -> bool:
        """Decide whether a.xmp is this file's. If two photos share the stem, only a RAW file can claim it."""
        near = self._store.files.with_stem(os.fsencode(path.with_suffix("")))
        return os.fsencode(path.suffix.lower()) in RAW_SUFFIXES or all(file.photo in (None, photo) for file in near)


def _sidecars_in(folder: Path) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.lower().endswith(".xmp"):
                found.setdefault(entry.name.lower(), []).append(Path(entry.path))
    return found


def _spelt_like(there: dict[str, list[Path]], name: str) -> list[Path]:
    alike = sorted(there.get(name.lower(), []))
    return [path for path in alike if path.stem == name[:-4]] or alike
