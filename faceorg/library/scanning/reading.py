"""The slow half of a scan: from files to faces and thumbnails, a photo a core. No SQL runs here."""

import io
import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from PIL import Image

from faceorg.photos.dates import date_for
from faceorg.photos.identity import content_key
from faceorg.photos.picture import BadPhoto, Picture
from faceorg.photos.walk import PhotoFile
from faceorg.vision.finder import FoundFace, overview_of
from faceorg.vision.packs.packs import FaceFinder, Networks

Box = tuple[float, float, float, float]
"""x, y, width and height, in pixels of the upright, full-size photo."""

Wanted = Callable[[PhotoFile, str], bool]
"""Whether to search a file that has this content key."""

_FACE_SIDE = 160
_FACE_MARGIN = 1.45  # a thumbnail's side, in faces
_PHOTO_SIDE = 320
_AHEAD = 4  # files queued for each thread, so that one slow photo leaves no core idle


@dataclass(frozen=True)
class Searched:
    width: int
    height: int
    taken: float
    thumbnail: bytes
    faces: tuple[tuple[FoundFace, bytes], ...]  # each with its thumbnail


@dataclass(frozen=True)
class Read:
    content: str
    orientation: int
    xmp: bytes | None  # if it may have face regions
    searched: Searched | None


@dataclass(frozen=True)
class Problem:
    reason: str
    lasting: bool  # the fault is in the file's bytes, so reading them again is no use


Reading = Read | Problem


def read_all(
    files: Iterable[PhotoFile], wanted: Wanted, networks: Networks
) -> Generator[tuple[PhotoFile, Reading], None, None]:
    """In the order given, so that ids do not depend on timing."""
    finder, threads = networks.finder(), _cores()
    pool = ThreadPoolExecutor(threads, "faceorg-scan")
    queue: deque[Future[tuple[PhotoFile, Reading]]] = deque()
    try:
        for file in files:
            queue.append(pool.submit(lambda one: (one, _attempt(one, wanted, finder)), file))
            if len(queue) >= _AHEAD * threads:
                yield queue.popleft().result()
        while queue:
            yield queue.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def portraits(path: bytes | str | os.PathLike[str], boxes: Iterable[Box]) -> list[bytes]:
    """A face thumbnail for each box. Raises BadPhoto or OSError."""
    picture = Picture.open(path)
    return [_portrait(picture, box) for box in boxes]


def thumbnails_of(path: bytes, boxes: Iterable[Box]) -> tuple[bytes, list[bytes]]:
    """Those of the photo and its faces."""
    picture = Picture.open(path)
    return _thumbnail(picture, overview_of(picture)), [_portrait(picture, box) for box in boxes]


def portrait_square(box: Box, across: int, down: int) -> tuple[float, float, float]:
    """The left, top and side of a face's thumbnail: a square round the box, slid to stay inside the photo."""
    x, y, width, height = box
    span = min(_FACE_MARGIN * max(width, height, 1), across, down)
    left = min(max(x + (width - span) / 2, 0), across - span)
    top = min(max(y + (height - span) / 2, 0), down - span)
    return left, top, span


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _attempt(file: PhotoFile, wanted: Wanted, finder: FaceFinder) -> Reading:
    try:
        return _read(file, wanted, finder)
    except BadPhoto as error:
        return Problem(str(error), lasting=True)
    except OSError as error:
        return Problem(f"it cannot be read: {error.strerror or error}", lasting=False)
    except MemoryError:
        return Problem("there is not enough memory to read it", lasting=False)
    except Exception as error:  # one photo must never stop a scan
        return Problem(f"faceorg failed on it: {error!r}", lasting=False)


def _read(file: PhotoFile, wanted: Wanted, finder: FaceFinder) -> Read:
    picture = Picture.open(file.path)
    content = content_key(picture.data, picture.orientation)
    searched = _search(file, picture, finder) if wanted(file, content) else None
    xmp = b"\0".join(picture.xmp)
    return Read(content, picture.orientation, xmp if b"Region" in xmp else None, searched)


def _search(file: PhotoFile, picture: Picture, finder: FaceFinder) -> Searched:
    overview, faces = overview_of(picture), []
    for face in finder.faces(picture, overview):
        seen = face.detection
        faces.append((face, _portrait(picture, (seen.x, seen.y, seen.width, seen.height))))
    taken = date_for(picture, file.path, file.modified / 1e9)
    return Searched(picture.width, picture.height, taken, _thumbnail(picture, overview), tuple(faces))


def _thumbnail(picture: Picture, overview: Image.Image) -> bytes:
    overview.thumbnail((_PHOTO_SIDE, _PHOTO_SIDE), Image.Resampling.BILINEAR, reducing_gap=1.0)
    return _jpeg(picture.for_screen(overview))


def _portrait(picture: Picture, box: Box) -> bytes:
    left, top, span = portrait_square(box, picture.width, picture.height)
    return _jpeg(picture.for_screen(picture.piece((left, top, left + span, top + span), (_FACE_SIDE, _FACE_SIDE))))


def _jpeg(image: Image.Image) -> bytes:
    out = io.BytesIO()
    image.save(out, "JPEG", quality=82, comment=b"")
    return out.getvalue()
