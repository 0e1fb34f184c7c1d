"""The middle of the window: one screen, the viewer over it, or the welcome while there is nothing to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from faceorg.gui.backend.backend import Backend
from faceorg.gui.shell.screen import Screen, ScreenEntry

if TYPE_CHECKING:
    from faceorg.gui.screens.people.screen import PeopleScreen
    from faceorg.gui.screens.photos.viewer import Viewer


@dataclass(frozen=True)
class Place:
    """Where the user is."""

    screen: str
    within: object
    photo: int | None
    """The one in the viewer, if that is open."""
    photos: Sequence[int]


class Pages(QStackedWidget):
    """Screens go by their titles."""

    screen_changed = Signal(str)

    def __init__(self, backend: Backend, screens: Sequence[ScreenEntry], welcome: QWidget) -> None:
        super().__init__()
        self._backend, self._welcome = backend, welcome
        self._listed = {listed.title: listed for listed in screens}
        self._built: dict[str, Screen] = {}
        self._viewer: Viewer | None = None
        self._photos: Sequence[int] = ()
        self._read = False
        self.wanted = screens[0].title
        self.addWidget(QWidget())  # until the library is read: the welcome must not flash by
        self.addWidget(welcome)
        backend.reloaded.connect(self._reloaded)
        backend.changed.connect(self._leave_welcome)
        backend.person_wanted.connect(self.show_person)
        backend.photo_wanted.connect(self.show_photo)

    @property
    def has_faces(self) -> bool:
        return bool(self._backend.people or self._backend.alone)

    @property
    def viewing(self) -> bool:
        return self._viewer is not None and self.currentWidget() is self._viewer

    def show_screen(self, title: str) -> None:
        """An unknown title changes nothing."""
        if title in self._listed:
            self.wanted = title
            self.screen_changed.emit(title)
            if self._read:
                self._show_page(self._page())

    def show_person(self, person: int) -> None:
        self.show_screen("People")
        if people := self._built.get("People"):
            cast("PeopleScreen", people).show_person(person)

    def show_photo(self, photo: int, photos: Sequence[int]) -> None:
        if self._viewer is None:
            from faceorg.gui.screens.photos.viewer import Viewer

            self._viewer = Viewer(self._backend)
            self._viewer.closed.connect(self._uncover)
            self.addWidget(self._viewer)
        self._photos = photos
        self._show_page(self._viewer)
        self._viewer.open(photo, list(photos))

    def unsaved(self) -> str:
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
        listed = self._listed[self.wanted]
        if listed.needs_faces and not self.has_faces and not self._backend.next_undo():
            return self._welcome
        if self.wanted not in self._built:
            self._built[self.wanted] = listed(self._backend)
            self.addWidget(self._built[self.wanted])
        return self._built[self.wanted]

    def _show_page(self, page: QWidget) -> None:
        if page is not self.currentWidget():
            self.setCurrentWidget(page)
            page.setFocus()

    def _uncover(self) -> None:
        if self.viewing:
            page = self._page()
            focus = page.focusWidget()
            self._show_page(page)
            if focus and focus.isVisible():
                focus.setFocus()

    def _reloaded(self) -> None:
        self._read = True
        if not self.viewing:
            self._show_page(self._page())

    def _leave_welcome(self) -> None:
        if self.currentWidget() is self._welcome:
            self._show_page(self._page())
