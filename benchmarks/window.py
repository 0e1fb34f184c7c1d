"""The window on 100,000 photos, 100,000 faces and 5,000 groups: window.py BANK.npz SCRATCH_DIR [PHOTOS_DIR]

The library is made in SCRATCH_DIR if that does not exist, and copied for each run. Its groups are the bank's larger
people, and copies of them turned into other directions; its thumbnails are noise, and its dates and captions are
made up.

One new process starts on the timeline and is held to the targets: the exit status is 1 if it misses any. With
PHOTOS_DIR, a second starts on the people, corrects them, and scans that folder while it scrolls.
It needs a display, such as xvfb-run's. Memory is measured on Linux only.
"""

import compileall
import gc
import io
import itertools
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

FACES, PHOTOS, GROUPS = 100_000, 100_000, 5_000
SHAPES = ((320, 240), (320, 213), (240, 320), (320, 180), (320, 240))
WORDS = ("lisbon", "beach", "birthday", "garden", "wedding", "school", "snow", "harbour", "picnic", "concert", "zoo")
SEARCHES = ("lisbon", "birthday 2019", "img_4711", "july 2015", "beach garden", "img", "nothing like it")


def build(bank_file, folder):
    import numpy as np
    from PIL import Image
    from review import crowd

    from faceorg import Library

    album, person = crowd(dict(np.load(bank_file)))
    person = np.unique(person, return_inverse=True)[1]
    rank = np.argsort(np.argsort(-np.bincount(person), kind="stable"))[person]
    random = np.random.default_rng(0)
    album["photo"] = random.permutation(FACES) % PHOTOS
    days = np.sort(random.choice(9000, PHOTOS, p=random.dirichlet(np.full(9000, 0.2))))  # a few busy days, many quiet
    album["taken"] = 1e9 + days[album["photo"]] * 86_400.0 + random.integers(0, 40_000, FACES)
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
        photos = library._open.store.column("SELECT id FROM photos ORDER BY taken")
        shapes = dict(zip(photos, random.choice(len(SHAPES), PHOTOS).tolist(), strict=True))
        run_many(
            """UPDATE photos SET width = 12 * ?, height = 12 * ?, date_source = ?, date_precision = 'second',
               file_favourite = id % 17 = 0, file_rating = max(id % 23 - 17, 0), file_caption = ? WHERE id = ?""",
            [
                (*SHAPES[shape], "EXIF" if id % 50 else "file time", None if id % 5 else caption(id), id)
                for id, shape in shapes.items()
            ],
        )
        files = [
            (f"/photos/{n // 5000}/{n // 100} {WORDS[n // 100 % len(WORDS)]}/IMG_{n}.jpg".encode(), id)
            for n, id in enumerate(photos)
        ]
        run_many("INSERT INTO files (path, size, modified, photo) VALUES (?, 1, 1, ?)", files)
        face, thumbnails = jpeg((160, 160)), [jpeg(shape) for shape in SHAPES]
        library._open.thumbnails.store_faces((number, face) for number in faces)
        for id in [*photos[-15_000:], *photos[:-15_000:5]]:  # all that are scrolled through, and a fifth of the rest
            library._open.thumbnails.store(id, thumbnails[shapes[id]], [])


def caption(number):
    return f"At the {WORDS[number % len(WORDS)]} after the {WORDS[number // 7 % len(WORDS)]}"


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


def for_seconds(seconds):
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end


def peak_memory():
    """Return the megabytes of this process. `getrusage` would count those of the parent that built the library."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1024


def open_window(library, screen):
    from PySide6.QtWidgets import QApplication

    from faceorg.gui.backend.backend import Backend
    from faceorg.gui.widgets import theme
    from faceorg.gui.window import Window

    app = QApplication([])
    theme.follow_system(app)
    gc.freeze()  # as the app does
    window = Window(Backend(library))
    window.show_screen(screen)
    window.show()
    return app, window, Watch(app)


def measure_timeline(library, started):
    """Print each figure beside its target, and return whether any was missed."""
    _, window, watch = open_window(library, "photos")
    backend, missed = window.backend, []

    def report(what, value, unit, target=None):
        missed.append(target is not None and value >= target)
        verdict = "" if target is None else f" (target: under {target}{', MISSED' * missed[-1]})"
        print(f"{what}: {value:.0f} {unit}{verdict}", flush=True)

    def scroll(by):
        return watch.until(for_seconds(2), lambda: bar.setValue((bar.value() + by) % bar.maximum()))

    def search(text):
        """Time from the edit of the search box until the results are painted."""
        start, box = time.perf_counter(), window.current().form.box
        box.selectAll()
        box.insert(text)
        watch.until(lambda: not backend.running("find"))
        window.repaint()
        return 1000 * (time.perf_counter() - start)

    watch.until(lambda: hasattr(window.current(), "grid") and window.current().grid.ids)
    grid = window.current().grid
    bar, side = grid.verticalScrollBar(), grid.side
    window.repaint()
    watch.until(lambda: all(grid.picture(grid.ids[position]) is not None for position in grid.in_view()))
    window.repaint()
    report(
        f"From starting Python to {len(grid.ids):,} photos, with thumbnails", 1000 * (time.time() - started), "ms", 1500
    )
    report("Longest stall, scrolling at once, while the rest loads", scroll(150), "ms", 50)
    watch.until(lambda: backend.idle)
    report("Longest stall, scrolling", scroll(150), "ms", 50)
    report("Longest stall, scrubbing through the years", scroll(bar.maximum() // 97), "ms", 50)
    sides = itertools.cycle(range(270, 59, -30))
    report("Longest stall, changing the size", watch.until(for_seconds(1), lambda: grid.set_side(next(sides))), "ms")
    grid.set_side(60)
    bar.setValue(0)
    report("Longest stall, scrolling the smallest photos", scroll(150), "ms", 50)
    grid.set_side(side)
    backend.correct(lambda library: library.hide_photos([grid.ids[0]]))
    report("Longest stall, hiding a photo", watch.until(lambda: backend.idle), "ms")

    start = time.perf_counter()
    window.show_screen("find")
    watch.until(lambda: backend.idle)
    report("Opening Find, and indexing the text", 1000 * (time.perf_counter() - start), "ms")
    for text in SEARCHES:
        milliseconds = search(text)
        report(f"Searching for “{text}” ({window.current().count.text()})", milliseconds, "ms", 100)
        watch.until(lambda: backend.idle)
    report("Peak memory", peak_memory(), "MB", 900)
    window.close()
    return any(missed)


def measure_people(library, started, photos):
    from PySide6.QtCore import QEventLoop

    from faceorg.gui.widgets.id_list import IdList

    app, window, watch = open_window(library, "people")
    backend = window.backend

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
    print(f"Memory: {peak_memory()} MB")
    window.close()


def regroup_everything(library):
    with library.open.store.transaction():
        library.open.store.run("UPDATE faces SET needs_grouping = 1")
    library.group()


def main(bank, scratch, photos=None):
    def run(part, *more):
        """Measure in a new process, so that the start is timed."""
        shutil.rmtree(scratch / "copy", ignore_errors=True)
        shutil.copytree(scratch / "library", scratch / "copy")
        os.sync()
        return subprocess.call([sys.executable, __file__, part, scratch / "copy", str(time.time()), *more])

    compileall.compile_dir(Path(__file__).parents[1] / "faceorg", quiet=1)  # as installing it does
    if not scratch.exists():
        build(bank, scratch)
    return max(run("--timeline"), run("--people", photos) if photos else 0, key=abs)


if __name__ == "__main__":
    if sys.argv[1] == "--timeline":
        sys.exit(measure_timeline(Path(sys.argv[2]), float(sys.argv[3])))
    elif sys.argv[1] == "--people":
        measure_people(Path(sys.argv[2]), float(sys.argv[3]), Path(sys.argv[4]))
    else:
        sys.exit(main(*map(Path, sys.argv[1:])))
