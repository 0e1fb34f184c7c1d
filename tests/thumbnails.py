"""What a face's thumbnail should be."""

from faceorg.geometry import Box
from faceorg.library.thumbnails import face_thumbnail
from faceorg.photos.picture import Picture


def face_thumbnails(path, boxes):
    picture = Picture.open(path)
    return [face_thumbnail(picture, Box(*box)) for box in boxes]
