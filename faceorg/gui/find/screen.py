"""Finding photos by people, dates and folder."""

from faceorg.gui.screen import Screen


class FindScreen(Screen):
    title, icon = "Find", "find"
