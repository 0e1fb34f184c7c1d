"""The library's settings."""

from faceorg.gui.screen import Screen


class SettingsScreen(Screen):
    title, icon = "Settings", "settings"
