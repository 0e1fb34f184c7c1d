"""The slow half of a scan: from files to faces and thumbnails.

Photos are decoded in parallel, one per core. These workers do not use the database.
"""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from faceorg.library.thumbnails import face_thumbnail, photo_thumbnail
from faceorg.photos.dates import date_for
from faceorg.photos.identity import content_key
from faceorg.photos.picture import Picture, Problem, attempt
from faceorg.photos.walk import PhotoFile
from faceorg.vision.detection import FoundFace
from faceorg.vision.finder import FaceFinder, overview_of
from faceorg.vision.packs.packs import Networks

Wanted = Callable[[PhotoFile, str], bool]
"""Whether to search a file that has this content key."""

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


Reading = Read | Problem


def read_all(
    files: Iterable[PhotoFile], wanted: Wanted, networks: Networks
) -> Generator[tuple[PhotoFile, Reading], None, None]:
    """Yield each file's reading in the order given, so that ids do not depend on timing."""
    finder, threads = networks.finder(), _cores()
    pool = ThreadPoolExecutor(threads, "faceorg-scan")
    queue: deque[Future[tuple[PhotoFile, Reading]]] = deque()
    try:
        for file in files:
            queue.append(pool.submit(lambda one: (one, attempt(_read, one, wanted, finder)), file))
            if len(queue) >= _AHEAD * threads:
                yield queue.popleft().result()
        while queue:
            yield queue.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _read(file: PhotoFile, wanted: Wanted, finder: FaceFinder) -> Read:
    picture = Picture.open(file.path)
    content = content_key(picture.data, picture.orientation)
    searched = _search(file, picture, finder) if wanted(file, content) else None
    xmp = b"\0".join(picture.xmp)
    return Read(content, picture.orientation, xmp if b"Region" in xmp else None, searched)


def _search(file: PhotoFile, picture: Picture, finder: FaceFinder) -> Searched:
    overview = overview_of(picture)
    faces = tuple((face, face_thumbnail(picture, face.detection.box)) for face in finder.faces(picture, overview))
    taken = date_for(picture, file.path, file.modified / 1e9)
    return Searched(picture.width, picture.height, taken, photo_thumbnail(picture, overview), faces)
