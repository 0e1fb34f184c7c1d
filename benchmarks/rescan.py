"""Time a rescan of unchanged photos against a walk that stats them.

    python benchmarks/rescan.py [PHOTOS]

The files are empty and the catalogue is filled directly, two faces a photo, since a rescan opens no unchanged file.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from faceorg import Library
from faceorg.library.store.store import Store
from faceorg.library.store.thumbnails import Thumbnails

JPEG = b"\xff\xd8" + bytes(1000) + b"\xff\xd9"


def fill(library: Path, root: Path, count: int) -> None:
    with closing(Store(library)) as store, closing(Thumbnails(library)) as thumbnails, store.transaction():
        store.run("INSERT INTO folders VALUES (?)", bytes(root))
        for photo in range(1, count + 1):
            path = root / f"{photo // 250:04}" / f"IMG_{photo:06}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
            store.photos.insert(id=photo, content=f"{photo:032x}/1", width=4000, height=3000, taken=0)
            sql = "INSERT INTO files (path, size, modified, photo, needs_dating) VALUES (?, 0, ?, ?, 0)"
            store.run(sql, bytes(path), path.stat().st_mtime_ns, photo)
            sql = "INSERT INTO faces (photo, x, y, width, height, needs_grouping) VALUES (?, 0, 0, 99, 99, 0)"
            faces = [store.run(sql, photo) for _ in range(2)]
            store.run_many("INSERT INTO embeddings VALUES (?, zeroblob(512), NULL)", [(face,) for face in faces])
            thumbnails.store(photo, JPEG, [(face, JPEG) for face in faces])


def stat_all(root: Path) -> None:
    for folder, _, names in os.walk(root):
        for name in names:
            os.stat(os.path.join(folder, name))  # noqa: PTH116, PTH118 (pathlib would slow the yardstick)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main(count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root, folder = Path(scratch).resolve() / "photos", Path(scratch) / "library"
        fill(folder, root, count)
        with Library(folder) as library:
            if (report := library.scan()).unchanged != count:
                sys.exit(f"The photos did not count as unchanged: {report}")
            rounds = [(seconds(lambda: stat_all(root)), seconds(library.scan)) for _ in range(5)]
    walk, scan = map(min, zip(*rounds, strict=True))
    print(f"{count:,} photos, best of 5: walk {walk:.2f} s, rescan {scan:.2f} s, {scan / walk:.1f} times the walk")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 50_000)
