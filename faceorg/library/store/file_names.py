"""Each name that a file has given to a face, or that the face was exported with.

A name is applied only the first time that it is read for a face, so a rescan does not undo the user's corrections.
"""

from collections.abc import Collection, Iterable

from faceorg.arrays import Floats
from faceorg.geometry import Box
from faceorg.library.records import Certainty, FaceId, PersonId
from faceorg.library.store.connection import AMONG, listed
from faceorg.library.store.database import Table
from faceorg.library.store.embeddings import unpacked

_FORGOTTEN = ""  # stands for a forgotten name that a file gave to someone else's face, which then takes no more names


class FileNames(Table):
    name = "file_names"

    def of_face(self, face: int) -> dict[str, PersonId | None]:
        """Return a face's names, each with the person whom its import put the face into, if it did."""
        return dict(self._db.rows("SELECT name, person FROM file_names WHERE face = ?", face))

    def of_faces(self, faces: Iterable[int]) -> set[str]:
        return set(self._db.column(f"SELECT name FROM file_names WHERE face {AMONG}", listed(faces))) - {_FORGOTTEN}

    def people_given(self, name: str) -> list[PersonId]:
        """Return the people whom imports of this name have put faces into."""
        return self._db.column("SELECT DISTINCT person FROM file_names WHERE name = ? AND person", name)

    def contacts_called(self, name: str) -> dict[str, PersonId]:
        """Return the other programs' contacts of this name, each with the person whom it was imported as."""
        sql = "SELECT contact, max(person) FROM file_names WHERE name = ? AND person AND contact != '' GROUP BY 1"
        return dict(self._db.rows(sql, name))

    def vectors_of(self, person: int, most: int) -> dict[int, Floats]:
        """Return the embeddings of a spread of the faces that are surely a person's, missing photos included."""
        sql = """SELECT face, vector FROM embeddings WHERE face IN (SELECT id FROM faces
                 WHERE person = ? AND certainty > ? AND NOT dismissed ORDER BY id * 7919 % 1009, id LIMIT ?)"""
        return {face: unpacked(vector) for face, vector in self._db.rows(sql, person, Certainty.GUESSED, most)}

    def in_missing_photos(self, name: str) -> list[Box]:
        """Return where files gave this name in photos that have lost their last file. The boxes are in fractions."""
        sql = """SELECT x, y, faces.width, faces.height, photos.width, photos.height
                 FROM file_names JOIN faces ON faces.id = face JOIN photos ON photos.id = photo
                 WHERE name = ? AND file_missing AND x NOT NULL AND photos.width"""
        return [Box(*box).to_fractions(w, h) for *box, w, h in self._db.rows(sql, name)]

    def people_of(self, faces: Iterable[int]) -> list[PersonId]:
        """Return the people whom imports have put these faces into."""
        return self._db.column(f"SELECT DISTINCT person FROM file_names WHERE person AND face {AMONG}", listed(faces))

    def blocked_in(self, photo: int) -> set[FaceId]:
        """Return the faces of a photo, forgotten ones included, whose names must be neither imported nor stored."""
        sql = """SELECT face FROM forgotten_boxes WHERE photo = ?
                 UNION SELECT id FROM faces JOIN file_names ON face = id WHERE photo = ? AND name = ?"""
        return set(self._db.column(sql, photo, photo, _FORGOTTEN))

    def add(self, face: int, name: str, person: int | None = None, contact: str = "") -> None:
        sql = "INSERT OR IGNORE INTO file_names (face, name, person, contact) VALUES (?, ?, ?, ?)"
        self._db.run(sql, face, name, person, contact)

    def forget(self, names: Collection[str]) -> None:
        """Erase names from here, and from the XMP packets that the library keeps."""
        sql = "UPDATE OR REPLACE file_names SET name = ?, person = NULL, contact = '' WHERE name = ?"
        self._db.run_many(sql, [(_FORGOTTEN, name) for name in names])
        sql = """UPDATE files SET xmp = NULL WHERE xmp NOT NULL AND photo IN (SELECT photo FROM forgotten_boxes
                 UNION SELECT photo FROM faces JOIN file_names ON face = id WHERE name = ?)"""
        self._db.run(sql, _FORGOTTEN)
        # A packet may also name them in a keyword. Once it is imported, the library can do without it.
        sql = "UPDATE files SET xmp = NULL WHERE instr(xmp, ?) AND NOT unread"
        self._db.run_many(sql, [(name.encode(),) for name in names])
