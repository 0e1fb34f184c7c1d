"""The slow half of a scan: from files to faces and thumbnails, a photo a core. No SQL runs here."""

import io
import os
from collections import deque
from collections.abc import Container, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from faceorg.photos.identity import content_key
from faceorg.photos.picture import BadPhoto, Picture
from faceorg.photos.walk import PhotoFile
from faceorg.vision.detect import Detection
from faceorg.vision.finder import Finder, FoundFace, overview_of
from faceorg.vision.packs import Networks

_MAX_BYTES = 2**30
_FACE_SIDE = 160
_FACE_MARGIN = 1.45  # a thumbnail's side, in faces
_PHOTO_SIDE = 320
_AHEAD = 4  # files queued for each thread, so that one slow photo leaves no core idle


@dataclass(frozen=True)
class NewPhoto:
    content: str
    width: int
    height: int
    taken: float
    thumbnail: bytes
    faces: tuple[tuple[FoundFace, bytes], ...]  # each with its thumbnail


@dataclass(frozen=True)
class KnownPhoto:
    content: str


@dataclass(frozen=True)
class Problem:
    reason: str
    lasting: bool  # the fault is in the file's bytes, so reading them again is no use


Reading = NewPhoto | KnownPhoto | Problem


def read_all(
    files: Iterable[PhotoFile], known: Container[str], networks: Networks
) -> Generator[tuple[PhotoFile, Reading], None, None]:
    """In the order given, so that ids do not depend on timing. `known` holds content keys, and may grow meanwhile."""
    finder, threads = Finder(networks), _cores()
    pool = ThreadPoolExecutor(threads, "faceorg-scan")
    queue: deque[Future[tuple[PhotoFile, Reading]]] = deque()
    try:
        for file in files:
            queue.append(pool.submit(lambda one: (one, _attempt(one, known, finder)), file))
            if len(queue) >= _AHEAD * threads:
                yield queue.popleft().result()
        while queue:
            yield queue.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _attempt(file: PhotoFile, known: Container[str], finder: Finder) -> Reading:
    try:
        return _read(file, known, finder)
    except BadPhoto as error:
        return Problem(str(error), lasting=True)
    except OSError as error:
        return Problem(f"it cannot be read: {error.strerror or error}", lasting=False)
    except MemoryError:
        return Problem("there is not enough memory to read it", lasting=False)
    except Exception as error:  # one photo must never stop a scan
        return Problem(f"faceorg failed on it: {error!r}", lasting=False)


def _read(file: PhotoFile, known: Container[str], finder: Finder) -> Reading:
    if file.size > _MAX_BYTES:
        raise BadPhoto(f"the file is larger than {_MAX_BYTES >> 30} GiB")
    data = Path(os.fsdecode(file.path)).read_bytes()
    picture = Picture(data)
    content = content_key(data, picture.orientation)
    if content in known:
        return KnownPhoto(content)
    overview = overview_of(picture)
    faces = tuple((face, _jpeg(_portrait(picture, face.detection))) for face in finder.faces(picture, overview))
    overview.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE), Image.Resampling.BILINEAR, reducing_gap=1.0)
    taken = file.modified / 1e9 if picture.taken is None else picture.taken
    return NewPhoto(content, picture.width, picture.height, taken, _jpeg(overview), faces)


def _portrait(picture: Picture, face: Detection) -> Image.Image:
    """A square round the face, slid to stay inside the photo."""
    span = min(_FACE_MARGIN * max(face.width, face.height), picture.width, picture.height)
    x, y = face.centre
    left = min(max(x - span / 2, 0), picture.width - span)
    top = min(max(y - span / 2, 0), picture.height - span)
    return picture.piece((left, top, left + span, top + span), (_FACE_SIDE, _FACE_SIDE))


def _jpeg(image: Image.Image) -> bytes:
    out = io.BytesIO()
    image.save(out, "JPEG", quality=82, comment=b"")
    return out.getvalue()
