"""The slow half of a scan: from files to faces and thumbnails.

Photos are decoded in parallel, one per core. These workers do not use the database.
"""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from faceorg.library.scanning.searching import Searched, search
from faceorg.photos.identity import content_key
from faceorg.photos.picture import Picture, Problem, attempt
from faceorg.photos.walk import PhotoFile
from faceorg.vision.finder import FaceFinder
from faceorg.vision.packs.packs import Networks

Wanted = Callable[[PhotoFile, str], bool]
"""Whether to search a file that has this content key."""

_AHEAD = 4  # files queued for each thread, so that one slow photo leaves no core idle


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
    searched = search(file, picture, finder) if wanted(file, content) else None
    xmp = b"\0".join(picture.xmp)
    return Read(content, picture.orientation, xmp if b"Region" in xmp else None, searched)
