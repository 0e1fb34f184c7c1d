"""The turns that the user has given photos, and which of those photos have yet to be searched the new way up."""

from faceorg.library.records import PhotoId
from faceorg.library.store.database import Table


class Turns(Table):
    name = "photos"

    def degrees(self, photo: int) -> int | None:
        """Return how far the user has turned a photo clockwise, or None if the user has never turned it."""
        degrees: int | None = self._db.value("SELECT user_turn FROM photos WHERE id = ?", photo)
        return degrees

    def to_search(self) -> list[PhotoId]:
        return self._db.column("SELECT id FROM photos WHERE needs_search ORDER BY id")

    def needs_search(self, photo: int) -> bool:
        return bool(self._db.value("SELECT needs_search FROM photos WHERE id = ?", photo))
