"""The model pack: where its files are, fetching them, and checking them.

Only the pack's own folder is ever downloaded into. A folder that the user chose is read, and nothing more.
"""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

import platformdirs

from faceorg.errors import FaceorgError, InputError
from faceorg.places import bundled
from faceorg.progress import Progress

if TYPE_CHECKING:
    from faceorg.vision.finder import Finder

NAME = "sface"
_PREPARATION = 3  # raise it when prepare.py changes its output, so that older copies are not used
_TIMEOUT = 30.0
_CHUNK = 1 << 16


@dataclass(frozen=True)
class PackFile:
    name: str
    url: str
    sha256: str
    present: bool  # in the folder, with the right hash


@dataclass(frozen=True)
class PackStatus:
    name: str
    folder: Path
    terms: str
    megabytes: int
    ready: bool  # usable without the network
    files: tuple[PackFile, ...]


@dataclass(frozen=True)
class Networks:
    """The prepared files, as onnxruntime runs them."""

    detector: Path
    embedder: Path
    name: str = NAME

    def finder(self) -> "Finder":
        from faceorg.vision.finder import Finder

        return Finder(self)


@dataclass(frozen=True)
class _Source:
    name: str
    url: str
    sha256: str
    size: int
    alternatives: Mapping[str, str]  # name and hash of the same network in other precisions

    def find(self, folder: Path) -> tuple[Path, str] | None:
        accepted = {self.name: self.sha256, **self.alternatives}
        return next(((folder / name, sha) for name, sha in accepted.items() if _hash(folder / name) == sha), None)


def status(models: Path | None) -> PackStatus:
    """What is on disk. `models` is a folder of the pack's files; None means FACEORG_MODELS, else the download."""
    folder = _chosen(models) or _download_folder()
    terms, sources = _manifest()
    files = tuple(PackFile(one.name, one.url, one.sha256, one.find(folder) is not None) for one in sources)
    megabytes = round(sum(one.size for one in sources) / 1e6)
    return PackStatus(NAME, folder, terms, megabytes, all(file.present for file in files), files)


def install(models: Path | None, progress: Progress) -> Path:
    """Make the pack ready to use, and give the folder of its files."""
    networks(models, progress)
    return _chosen(models) or _download_folder()


def networks(models: Path | None, progress: Progress, name: str | None = None) -> Networks:
    """Download what is missing, check the hashes, and prepare. `name` is the library's network, if it has one."""
    if name not in (None, NAME):
        raise InputError(
            f"The faces in this library were embedded by the network {name!r}, and cannot be compared with those of "
            f"{NAME!r}. Scan into another library."
        )
    chosen = _chosen(models)
    folder = chosen or _download_folder()
    _, sources = _manifest()
    if chosen is None:
        _download([one for one in sources if one.find(folder) is None], folder, progress)
    detector, embedder = (one.find(folder) for one in sources)
    if detector is None or embedder is None:
        raise InputError(f"{_fault(sources[1] if detector else sources[0], folder)}\n{_by_hand(folder)}")
    return Networks(_prepared(*detector, progress, any_size=True), _prepared(*embedder, progress, any_size=False))


def _manifest() -> tuple[str, tuple[_Source, _Source]]:
    pack = json.loads((bundled("models") / "packs.json").read_text(encoding="utf-8"))[NAME]
    return pack["terms"], (_Source(**pack["detector"]), _Source(**pack["embedder"]))


def _chosen(models: Path | None) -> Path | None:
    named = models or os.environ.get("FACEORG_MODELS")
    return Path(named).expanduser().absolute() if named else None


def _download_folder() -> Path:
    return platformdirs.user_data_path("faceorg", False) / "models" / NAME


def _hash(path: Path) -> str | None:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None


def _fault(source: _Source, folder: Path) -> str:
    for name in (source.name, *source.alternatives):
        if os.path.lexists(folder / name):
            cause = "its SHA-256 is not the published one" if _hash(folder / name) else "it cannot be read"
            return f"Cannot use the model {folder / name}: {cause}."
    return f"The model {folder / source.name} does not exist."


def _by_hand(folder: Path) -> str:
    addresses = "".join(f"\n  {source.url}" for source in _manifest()[1])
    return f"Fetch these two files:{addresses}\nand put them in {folder}"


def _download(sources: list[_Source], folder: Path, progress: Progress) -> None:
    from http.client import HTTPException
    from urllib.request import urlopen

    stage, done, total = "Downloading the face models", 0, sum(source.size for source in sources)
    for source in sources:
        progress(stage, done, total)
        try:
            with urlopen(source.url, timeout=_TIMEOUT) as reply, _replacing(folder / source.name) as file:
                digest = hashlib.sha256()
                while file.tell() <= source.size and (chunk := reply.read(_CHUNK)):
                    file.write(chunk)
                    digest.update(chunk)
                    done += len(chunk)
                    progress(stage, min(done, total), total)
                if digest.hexdigest() != source.sha256:
                    raise OSError("it was cut short" if file.tell() < source.size else "its SHA-256 is wrong")
        except (OSError, HTTPException) as error:
            raise FaceorgError(f"Cannot download {source.name}: {error}.\n{_by_hand(folder)}") from error


def _prepared(source: Path, sha256: str, progress: Progress, *, any_size: bool) -> Path:
    path = platformdirs.user_cache_path("faceorg", False) / "prepared" / f"{sha256[:16]}-{_PREPARATION}.onnx"
    try:
        if not path.exists():
            progress("Preparing the face models", 0, 0)
            from faceorg.vision.prepare import prepare

            with _replacing(path) as file:
                file.write(prepare(source, any_size=any_size))
    except OSError as error:
        raise FaceorgError(f"Cannot keep the prepared models in {path.parent}: {error.strerror or error}.") from error
    return path


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that gets its name only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, partial = tempfile.mkstemp(".part", dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        Path(partial).replace(path)
    finally:
        Path(partial).unlink(missing_ok=True)
