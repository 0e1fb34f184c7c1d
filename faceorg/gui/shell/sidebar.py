"""The strip at the left: a button for each screen, the commonest command, and a menu of the others."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QFrame, QMenu, QWidget

from faceorg.gui.shell.screen import ScreenEntry
from faceorg.gui.widgets.controls import action, button, column


class Sidebar(QFrame):
    def __init__(
        self,
        window: QWidget,
        screens: Sequence[ScreenEntry],
        show_screen: Callable[[str], object],
        command: QAction,
        menu_sections: Sequence[Sequence[QAction]],
    ) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self._tabs: dict[str, QAction] = {}
        group = QActionGroup(self)
        for screen in screens:
            tab = action(window, screen.title, partial(show_screen, screen.key), screen.shortcut, icon=screen.key)
            tab.setCheckable(True)
            self._tabs[screen.key] = group.addAction(tab)
        self.menu = QMenu(self)
        self.menu.setAccessibleName("More")
        for section in menu_sections:
            self.menu.addSeparator()
            self.menu.addActions(section)
        self._more = button(action(window, "More", self._open_menu, "F10", icon="menu"), "sidebar")
        tabs = [button(tab, "sidebar") for tab in self._tabs.values()]
        self.setLayout(column(*tabs, None, button(command, "sidebar"), self._more, gap=2, margins=(6, 10, 6, 6)))
        self.mark(screens[0].key)

    def mark(self, key: str) -> None:
        """Highlight the button of this screen."""
        self._tabs[key].setChecked(True)

    def _open_menu(self) -> None:
        corner = self._more.mapToGlobal(self._more.rect().bottomRight())
        corner.setY(corner.y() - self.menu.sizeHint().height())
        self.menu.popup(corner)
        self.menu.setActiveAction(
            next(each for each in self.menu.actions() if each.isEnabled() and not each.isSeparator())
        )
