"""Menus, built from the command table."""

import sys
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base import commands


class Menu(QMenu):
    """A menu whose rounded corners show what is behind them."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowFlag(Qt.WindowType.NoDropShadowWindowHint)
        # X11 may have no compositor, and then shows translucent corners in black.
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground, sys.platform != "linux")


class MainMenu(Menu):
    """Holds every command that names a menu, and gives the window its shortcuts. On macOS it fills the menu bar too."""

    def __init__(
        self,
        window: QMainWindow,
        handlers: Callable[[], commands.Handlers],
        checked: Callable[[], dict[str, bool]],
    ) -> None:
        super().__init__(window)
        self._handlers = handlers
        self._checked = checked
        self.entries: dict[str, QAction] = {}
        groups: dict[str, QMenu] = {}
        for command in commands.TABLE:
            if command.reading and not command.menu:
                continue
            entry = self.entries[command.name] = commands.action(command.name, self._runner(command.name), window)
            window.addAction(entry)
            if command.menu:
                if command.menu not in groups:
                    groups[command.menu] = self._group(tr(command.menu), window)
                groups[command.menu].addAction(entry)

    def _group(self, title: str, window: QMainWindow) -> QMenu:
        menu = Menu(self)
        menu.setTitle(title)
        menu.aboutToShow.connect(self._refresh)
        menu.aboutToHide.connect(self._enable_all)
        self.addMenu(menu)
        if sys.platform == "darwin":
            window.menuBar().addMenu(menu)
        return menu

    def _runner(self, name: str) -> Callable[[], object]:
        return lambda: (handler := self._handlers().get(name)) and handler()

    def _refresh(self) -> None:
        handlers, checked = self._handlers(), self._checked()
        for name, entry in self.entries.items():
            entry.setEnabled(name in handlers)
            entry.setCheckable(name in checked)
            entry.setChecked(checked.get(name, False))

    def _enable_all(self) -> None:
        """A disabled entry's shortcut would stay dead after its command became available."""
        for entry in self.entries.values():
            entry.setEnabled(True)
