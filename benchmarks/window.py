"""The window on 100,000 faces, 50,000 photos and 5,000 groups: window.py BANK.npz SCRATCH_DIR PHOTOS_DIR

The library is made in SCRATCH_DIR on the first run, and copied for each run. Its groups are the bank's larger people,
and copies of them turned into other directions; its thumbnails are noise. PHOTOS_DIR is scanned while the window
is open. It needs a display, such as xvfb-run's. Memory is measured on Linux only.
"""

import gc
import io
import os
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

FACES, PHOTOS, GROUPS = 100_000, 50_000, 5_000


def build(bank_file, folder):
    import numpy as np
    from PIL import Image
    from review import crowd

    from faceorg import Library

    album, person = crowd(dict(np.load(bank_file)))
    person = np.unique(person, return_inverse=True)[1]
    rank = np.argsort(np.argsort(-np.bincount(person), kind="stable"))[person]
    album["taken"] = 1e9 + album["photo"] * 12_000.0
    folder.mkdir(parents=True)
    np.savez(folder / "album.npz", **album)

    def jpeg(size):
        noise = np.random.default_rng(0).integers(0, 255, (size[1] // 4, size[0] // 4, 3), np.uint8)
        Image.fromarray(noise).resize(size).save(out := io.BytesIO(), "JPEG")
        return out.getvalue()

    with Library(folder / "library") as library, library._open.store.transaction():
        faces, run_many = library.import_album(folder / "album.npz"), library._open.store.run_many
        run_many("INSERT INTO people (id) VALUES (?)", [(number + 1,) for number in range(GROUPS)])
        owners = [
            (number + 1 if number < GROUPS else None, face) for number, face in zip(rank.tolist(), faces, strict=True)
        ]
        run_many("UPDATE faces SET person = ?, needs_grouping = 0 WHERE id = ?", owners)
        library._open.store.run("UPDATE photos SET width = 4000, height = 3000")
        files = [(f"/photos/{n // 5000}/{n // 100}/{n}.jpg".encode(), n) for n in range(1, PHOTOS + 1)]
        run_many("INSERT INTO files (path, size, modified, photo) VALUES (?, 1, 1, ?)", files)
        face, photo = jpeg((160, 160)), jpeg((320, 240))
        library._open.thumbnails.store_faces((number, face) for number in faces)
        for number in range(1, PHOTOS + 1, 5):
            library._open.thumbnails.store(number, photo, [])


class Watch:
    """A timer that should tick every millisecond; the longest gap is the longest stall."""

    def __init__(self, app):
        from PySide6.QtCore import QTimer

        self.app, self.timer = app, QTimer(interval=1)
        self.timer.timeout.connect(self._tick)
        self.timer.start()
        self.last, self.longest = time.perf_counter(), 0

    def _tick(self):
        now = time.perf_counter()
        self.last, self.longest = now, max(self.longest, now - self.last)

    def until(self, done, each=lambda: None):
        """Run the event loop, and return the longest stall in milliseconds."""
        self.last, self.longest = time.perf_counter(), 0
        while not done():
            each()
            self.app.processEvents()
            time.sleep(0.004)
        return round(1000 * self.longest)


def measure(library, photos, started):
    from PySide6.QtCore import QEventLoop
    from PySide6.QtWidgets import QApplication

    from faceorg.gui.backend.backend import Backend
    from faceorg.gui.widgets import theme
    from faceorg.gui.widgets.id_list import IdList
    from faceorg.gui.window import Window

    app = QApplication([])
    theme.follow_system(app)
    gc.freeze()  # as the app does
    window = Window(backend := Backend(library))
    window.show()
    watch = Watch(app)

    def largest_list():
        shown = [each for each in window.findChildren(IdList) if each.isVisible()]
        return max(shown, key=lambda each: each.width(), default=None)

    def settle():
        return watch.until(lambda: backend.idle)

    def scroll(done):
        def further():
            bar = largest_list().verticalScrollBar()
            bar.setValue((bar.value() + 150) % max(bar.maximum(), 1))

        return watch.until(done, further)

    def for_seconds(seconds):
        end = time.perf_counter() + seconds
        return lambda: time.perf_counter() > end

    def correct(what, correction):
        times = []
        for number in range(20):
            start = time.perf_counter()
            backend.correct(lambda library, number=number: correction(library, number))
            while backend.writing:
                app.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
            window.repaint()
            times.append(1000 * (time.perf_counter() - start))
            settle()
        print(f"{what}: median {sorted(times)[10]:.0f} ms, longest {max(times):.0f} ms")

    watch.until(lambda: largest_list() and largest_list().ids)
    window.repaint()
    print(f"Usable after {time.time() - started:.2f} s; longest stall while the agent loads: {settle()} ms")
    print(f"Scrolling the people: longest stall {scroll(for_seconds(3))} ms")
    people = list(backend.people)
    correct("Naming", lambda library, n: library.rename(people[100 + n], f"Name {n}"))
    correct("Merging", lambda library, n: library.merge([people[200 + n], people[300 + n]]))
    backend.person_wanted.emit(people[0])
    print(f"Opening the largest person: longest stall {settle()} ms")
    faces = list(largest_list().ids)
    correct("Removing a face", lambda library, n: library.remove([faces[n]]))
    correct("Undoing", lambda library, _: library.undo())
    backend.start_task("regroup", lambda library, _: regroup_everything(library), lambda _: backend.reload())
    print(f"Scrolling while regrouping: longest stall {scroll(lambda: backend.idle)} ms")
    window.add_folders([photos])
    print(f"Scrolling while scanning: longest stall {scroll(lambda: backend.idle)} ms")
    window.show_screen("photos")
    print(f"Opening the photos: longest stall {settle()} ms; scrolling them: {scroll(for_seconds(3))} ms")
    print(f"Memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")
    window.close()


def regroup_everything(library):
    with library.open.store.transaction():
        library.open.store.run("UPDATE faces SET needs_grouping = 1")
    library.group()


def main(bank, scratch, photos):
    if not scratch.exists():
        build(bank, scratch)
    shutil.rmtree(scratch / "copy", ignore_errors=True)
    shutil.copytree(scratch / "library", scratch / "copy")
    os.sync()
    subprocess.run([sys.executable, __file__, "--measure", scratch / "copy", photos, str(time.time())], check=True)


if __name__ == "__main__":
    if sys.argv[1] == "--measure":  # in a new process, so that the start is timed
        measure(Path(sys.argv[2]), Path(sys.argv[3]), float(sys.argv[4]))
    else:
        main(*map(Path, sys.argv[1:]))
