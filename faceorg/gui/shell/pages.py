"""The middle of the window: one screen, the viewer over it, or the welcome page while there is nothing to show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.shell.screen import PhotoViewer, Screen, ScreenEntry


@dataclass(frozen=True)
class Place:
    """Where the user is."""

    screen: str
    within: object
    photo: int | None
    """The photo in the viewer, if the viewer is open."""
    photos: Sequence[int]


class Pages(QStackedWidget):
    """Screens are known by their keys. `build_viewer` is called when the first photo is opened."""

    screen_changed = Signal(str)

    def __init__(
        self,
        backend: Backend,
        screens: Sequence[ScreenEntry],
        welcome: QWidget,
        build_viewer: Callable[[], PhotoViewer],
    ) -> None:
        super().__init__()
        self._backend, self._welcome, self._build_viewer = backend, welcome, build_viewer
        self._entries = {entry.key: entry for entry in screens}
        self._built: dict[str, Screen] = {}
        self._viewer: PhotoViewer | None = None
        self._photos: Sequence[int] = ()
        self._loaded = False
        self.wanted = screens[0].key
        """The key of the screen that the user chose, even while the viewer or the welcome page covers it."""
        self.addWidget(QWidget())  # until the library is read: the welcome page must not flash by
        self.addWidget(welcome)
        backend.reloaded.connect(self._reloaded)
        backend.changed.connect(self._leave_welcome)
        backend.photo_wanted.connect(self.show_photo)

    @property
    def has_faces(self) -> bool:
        return bool(self._backend.people or self._backend.alone)

    @property
    def viewing(self) -> bool:
        return self._viewer is not None and self.currentWidget() is cast(QWidget, self._viewer)

    def show_screen(self, key: str) -> Screen | None:
        """Show a screen, and return it if it has been built. An unknown key changes nothing."""
        if key in self._entries:
            self.wanted = key
            self.screen_changed.emit(key)
            if self._loaded:
                self._show_page(self._page())
        return self._built.get(key)

    def show_photo(self, photo: int, photos: Sequence[int]) -> None:
        if self._viewer is None:
            self._backend.expect_face_work()  # faces can be named in it
            self._viewer = self._build_viewer()
            self.addWidget(cast(QWidget, self._viewer))
        self._photos = photos
        self._show_page(cast(QWidget, self._viewer))
        self._viewer.open(photo, list(photos))

    def close_viewer(self) -> None:
        if self.viewing:
            page = self._page()
            focus = page.focusWidget()
            self._show_page(page)
            if focus and focus.isVisible():
                focus.setFocus()

    def unsaved(self) -> str:
        """Return what closing the window would lose, in sentences."""
        return " ".join(filter(None, (screen.unsaved() for screen in self._built.values())))

    def place(self) -> Place:
        screen = self._built.get(self.wanted)
        photo = self._viewer.photo if self._viewer and self.viewing else None
        return Place(self.wanted, screen and screen.place(), photo, () if photo is None else self._photos)

    def return_to(self, place: Place) -> None:
        if self.place().photo == place.photo is not None:
            return  # opening the photo again would lose the zoom
        self.show_screen(place.screen)
        if place.within is not None:
            self._built[place.screen].return_to(place.within)
        if place.photo is not None:
            self.show_photo(place.photo, place.photos)

    def _page(self) -> QWidget:
        entry = self._entries[self.wanted]
        if entry.needs_faces and not self.has_faces and not self._backend.next_undo():
            return self._welcome
        if entry.needs_faces:
            self._backend.expect_face_work()
        if self.wanted not in self._built:
            self._built[self.wanted] = entry.build(self._backend)
            self.addWidget(self._built[self.wanted])
        return self._built[self.wanted]

    def _show_page(self, page: QWidget) -> None:
        if page is not self.currentWidget():
            self.setCurrentWidget(page)
            page.setFocus()

    def _reloaded(self) -> None:
        self._loaded = True
        if not self.viewing:
            self._show_page(self._page())

    def _leave_welcome(self) -> None:
        if self.currentWidget() is self._welcome:
            self._show_page(self._page())
