"""The Photos screen."""

from faceorg.gui.screen import Screen


class PhotosScreen(Screen):
    title = "Photos"
    icon = "photos"
