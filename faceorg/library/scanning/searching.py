"""Search one decoded photo for faces, and make its thumbnails. This runs on a scan's workers, without the database."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from faceorg.geometry import compose, inverse
from faceorg.library.thumbnails import face_thumbnail, photo_thumbnail
from faceorg.photos.picture import Picture
from faceorg.photos.walk import PhotoFile
from faceorg.vision.detection import FoundFace
from faceorg.vision.finder import FaceFinder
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


def search(file: PhotoFile, picture: Picture, finder: FaceFinder) -> Searched:
    turn, picture, overview, found = upright_faces(finder, picture, sidecar_turn(file, picture.orientation))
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
