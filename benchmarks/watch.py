"""Measure how the watcher takes many files that arrive at once, and what it costs while nothing happens.

    python benchmarks/watch.py [FILES] [IDLE_SECONDS]

The files are tiny photos without faces, all different, 250 to a folder.
"""

import os
import sys
import tempfile
import threading
import time
from pathlib import Path

from PIL import Image

from faceorg.library.open_library import OpenLibrary
from faceorg.library.scanning import scan as scanning
from faceorg.library.scanning.disk_changes import Settled
from faceorg.library.scanning.watcher import Watcher
from faceorg.progress import silent


def main(count: int = 10_000, idle: int = 60) -> None:
    with tempfile.TemporaryDirectory() as scratch, OpenLibrary(Path(scratch) / "library") as library:
        (root := Path(scratch) / "photos").mkdir()
        Image.new("RGB", (32, 32)).save(root / "first.jpg")
        scanning.scan(library, [root], silent)
        watcher, complete = Watcher(library), threading.Event()

        def scan(paths: set[Path], settled: Settled) -> None:
            print(f"A batch of {len(settled.files):,} after {time.perf_counter() - start:.1f} s")
            scanning.refresh(library, paths, silent, settled)
            if len(library.store.files.in_folder(os.fsencode(root))) > count:
                complete.set()

        thread = threading.Thread(target=watcher.run, args=(scan, print), daemon=True)
        thread.start()
        time.sleep(3)
        start = time.perf_counter()
        for number in range(count):
            (folder := root / f"{number // 250:04}").mkdir(exist_ok=True)
            Image.frombytes("L", (16, 16), os.urandom(256)).save(folder / f"{number}.jpg")
        written = time.perf_counter() - start
        complete.wait()
        print(f"Written in {written:.1f} s, all stored after {time.perf_counter() - start:.1f} s")
        time.sleep(5)
        used = time.process_time()
        time.sleep(idle)
        print(f"Idle: {(time.process_time() - used) / idle:.2%} of a core over {idle} s")
        watcher.stop.set()
        thread.join()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
