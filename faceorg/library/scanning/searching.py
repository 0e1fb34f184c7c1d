"""Search one decoded photo for faces, and make its thumbnails. This runs on a scan's workers, without the database."""

from dataclasses import dataclass

from faceorg.library.thumbnails import face_thumbnail, photo_thumbnail
from faceorg.photos.dates import date_for
from faceorg.photos.picture import Picture
from faceorg.photos.walk import PhotoFile
from faceorg.vision.detection import FoundFace
from faceorg.vision.finder import FaceFinder, overview_of


@dataclass(frozen=True)
class Searched:
    width: int
    height: int
    taken: float
    thumbnail: bytes
    faces: tuple[tuple[FoundFace, bytes], ...]  # each with its thumbnail


def search(file: PhotoFile, picture: Picture, finder: FaceFinder) -> Searched:
    overview = overview_of(picture)
    faces = tuple((face, face_thumbnail(picture, face.detection.box)) for face in finder.faces(picture, overview))
    taken = date_for(picture, file.path, file.modified / 1e9)
    return Searched(picture.width, picture.height, taken, photo_thumbnail(picture, overview), faces)
