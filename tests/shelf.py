"""Fills a library with people and small files, without a scan."""

import os
from datetime import UTC, datetime


class Shelf:
    def __init__(self, library, root):
        self.library, self.root, self._count = library, root, 0
        self._run("INSERT INTO folders VALUES (?)", os.fsencode(root))

    def person(self, name):
        return self._run("INSERT INTO people (name) VALUES (?)", name)

    def photo(self, names, people, when=None):
        """A file for each name, all with the same bytes, and a face for each of `people`. None is one on its own."""
        self._count += 1
        content = f"photo {self._count:04}"
        taken = when and datetime.fromisoformat(when).replace(tzinfo=UTC).timestamp()
        photo = self._run("INSERT INTO photos (content, width, height, taken) VALUES (?, 90, 60, ?)", content, taken)
        for path in (self.root / name for name in names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content)
            self._run("INSERT INTO files (path, size, modified, photo) VALUES (?, 10, 0, ?)", os.fsencode(path), photo)
        for person in people:
            self._run("INSERT INTO faces (photo, person, file_missing) VALUES (?, ?, ?)", photo, person, not names)
        return photo

    def _run(self, sql, *values):
        with self.library._open.store.transaction():
            return self.library._open.store.run(sql, *values)


def contents(folder):
    """The text of every file below a folder, hidden ones included."""
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}
