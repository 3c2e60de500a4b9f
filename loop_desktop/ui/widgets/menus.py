"""Menus, built from the command table."""

import sys
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QMenu, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base.command_table import CHAT, COMMANDS, TABLE
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.keymap import Keymap

_TYPING_PAUSE_MS = 1000
_SHORTCUT_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
_MENU_ROLES = {
    "settings": QAction.MenuRole.PreferencesRole,
    "quit": QAction.MenuRole.QuitRole,
    "about_app": QAction.MenuRole.AboutRole,
}


class Menu(QMenu):
    """A menu whose rounded corners show what is behind them."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowFlag(Qt.WindowType.NoDropShadowWindowHint)
        # X11 may have no compositor, and then shows translucent corners in black.
        self.setAttribute(Qt.WidgetAttribute.WA_TranslucentBackground, sys.platform != "linux")
        self._typed = ""
        self._typed_at = 0

    def keyPressEvent(self, event: QKeyEvent, /) -> None:
        """Typing goes to the entry that begins with those letters, else to one that holds them."""
        if event.timestamp() - self._typed_at > _TYPING_PAUSE_MS:
            self._typed = ""
        self._typed_at = event.timestamp()
        typed = (self._typed + event.text()).casefold()
        if not event.text() or not typed.isprintable() or typed.isspace() or event.modifiers() & _SHORTCUT_MODIFIERS:
            self._typed = ""
            super().keyPressEvent(event)
            return
        self._typed = typed
        entries = [entry for entry in self.actions() if entry.isEnabled() and typed in entry.text().casefold()]
        if entries:
            self.setActiveAction(min(entries, key=lambda entry: not entry.text().casefold().startswith(typed)))


def command_action(keymap: Keymap, name: str, run: Callable[[str], None], parent: QWidget) -> QAction:
    """Return a menu entry. A reading key is only shown there: the timeline handles it while it has focus."""
    action = QAction(parent)
    _give_keys(action, name, keymap)
    # macOS moves entries to the application menu, and would otherwise guess which by their English titles.
    action.setMenuRole(_MENU_ROLES.get(name, QAction.MenuRole.NoRole))
    # A key that is held down must not answer one approval after another.
    action.setAutoRepeat(COMMANDS[name].menu != CHAT and not name.startswith("answer_"))
    action.triggered.connect(lambda: run(name))
    return action


def _give_keys(action: QAction, name: str, keymap: Keymap) -> None:
    command = COMMANDS[name]
    if command.reading:
        action.setText(f"{tr(command.title)}\t{keymap.label(name)}")
    else:
        action.setText(tr(command.title))
        action.setShortcuts(keymap.keys(name))


class MainMenu(Menu):
    """Holds every command that names a menu, and gives the window its shortcuts. On macOS it fills the menu bar too."""

    def __init__(self, window: QMainWindow, context: Context, commands: Commands, run: Callable[[str], None]) -> None:
        super().__init__(window)
        self._commands = commands
        self.entries: dict[str, QAction] = {}
        groups: dict[str, QMenu] = {}
        for command in TABLE:
            if command.in_terminal or (command.reading and not command.menu):
                continue
            entry = command_action(context.keymap, command.name, run, window)
            self.entries[command.name] = entry
            window.addAction(entry)
            if command.menu:
                if command.menu not in groups:
                    groups[command.menu] = self._group(tr(command.menu), window)
                if command.starts_group:
                    groups[command.menu].addSeparator()
                groups[command.menu].addAction(entry)
        self._context = context
        context.keys_changed.connect(self._follow_keys)

    def _follow_keys(self) -> None:
        for name, entry in self.entries.items():
            _give_keys(entry, name, self._context.keymap)

    def _group(self, title: str, window: QMainWindow) -> QMenu:
        menu = Menu(self)
        menu.setTitle(title)
        menu.aboutToShow.connect(self._refresh)
        menu.aboutToHide.connect(self._enable_all)
        self.addMenu(menu)
        if sys.platform == "darwin":
            window.menuBar().addMenu(menu)
        return menu

    def _refresh(self) -> None:
        for name, entry in self.entries.items():
            checked = self._commands.is_checked(name)
            entry.setEnabled(self._commands.is_enabled(name))
            entry.setCheckable(checked is not None)
            entry.setChecked(bool(checked))

    def _enable_all(self) -> None:
        """A disabled entry's shortcut would stay dead after its command became available."""
        for entry in self.entries.values():
            entry.setEnabled(True)
