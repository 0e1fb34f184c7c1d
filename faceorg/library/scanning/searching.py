"""Search one decoded photo for faces, and make its thumbnails. This runs on a scan's workers, without the database."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from PIL.Image import Image

from faceorg.geometry import compose, inverse, turned_size
from faceorg.library.thumbnails import face_thumbnail, photo_thumbnail, turned_thumbnail
from faceorg.photos.picture import Picture
from faceorg.photos.walk import PhotoFile
from faceorg.vision.detection import FoundFace
from faceorg.vision.finder import FaceFinder, overview_of
from faceorg.vision.upright import upright_faces

_ORIENTATION = re.compile(rb"""tiff:Orientation\s*(?:=\s*["']|>)\s*([1-8])\s*["'<]""")
_SIDECAR_BYTES = 2**20  # that are searched for it


@dataclass(frozen=True)
class Searched:
    width: int
    height: int
    turn: int  # after the file's own orientation; the size and the faces are of the photo after both
    thumbnail: bytes
    faces: tuple[tuple[FoundFace, bytes], ...]  # each with its thumbnail

    def turned(self, by: int) -> "Searched":
        """Return the same search with the photo turned by one more orientation."""
        if by == 1:
            return self
        size = self.width, self.height
        faces = tuple(
            (FoundFace(face.detection.turned(by, size), face.embedding), turned_thumbnail(thumbnail, by))
            for face, thumbnail in self.faces
        )
        return Searched(*turned_size(size, by), compose(self.turn, by), turned_thumbnail(self.thumbnail, by), faces)


def search(file: PhotoFile, picture: Picture, finder: FaceFinder) -> Searched:
    return _with_thumbnails(*upright_faces(finder, picture, sidecar_turn(file, picture.orientation)))


def search_as_turned(path: bytes, turn: int, finder: FaceFinder) -> Searched:
    """Search a photo the way up that the user chose, and no other."""
    picture = Picture.open(path, turn)
    overview = overview_of(picture)
    return _with_thumbnails(turn, picture, overview, finder.faces(picture, overview))


def _with_thumbnails(turn: int, picture: Picture, overview: Image, found: list[FoundFace]) -> Searched:
    faces = tuple((face, face_thumbnail(picture, face.detection.box)) for face in found)
    return Searched(picture.width, picture.height, turn, photo_thumbnail(picture, overview), faces)


def sidecar_turn(file: PhotoFile, orientation: int) -> int:
    """Return the turn from a file's own orientation to the one that its sidecar states, or 1 if none does."""
    if file.sidecars:
        path = Path(os.fsdecode(file.path))
        for sidecar in (path.with_name(name + end) for name in (path.name, path.stem) for end in (".xmp", ".XMP")):
            with suppress(OSError):  # the import of names reports a sidecar that cannot be read
                if sidecar.is_file():
                    with sidecar.open("rb") as opened:
                        if stated := _ORIENTATION.search(opened.read(_SIDECAR_BYTES)):
                            return compose(inverse(orientation), int(stated[1]))
    return 1
