"""What all widgets share: the settings, the desktop, the theme that follows from both, and the keys."""

import asyncio
from collections.abc import Callable

from PySide6.QtCore import QObject, Signal

from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore
from loop_desktop.host.task_set import TaskSet
from loop_desktop.markup.inline import is_web_address
from loop_desktop.ui.base.desktop import Desktop
from loop_desktop.ui.base.keymap import Keymap
from loop_desktop.ui.base.theme import Theme


class Context(QObject):
    changed = Signal()
    """A setting or a system preference has changed. `theme` is a new object only if it differs."""

    keys_changed = Signal()
    """`keymap` is a new object."""

    toast_requested = Signal(str)
    """A short message for the user that needs no answer."""

    command_requested = Signal(str)
    """A slash command asks for the window's command of this name."""

    terminal_requested = Signal(str)
    """The terminal with this id has just been started for the user."""

    history_requested = Signal(str, str)
    """The History of this folder, on this machine, is wanted."""
    attempts_requested = Signal(str, str)
    """Show the group of attempts with this id, on this machine."""

    trace_requested = Signal(str, object)
    """Which chats changed this file, or added a line with this text?"""

    def __init__(self, settings: SettingsStore, desktop: Desktop) -> None:
        super().__init__()
        self.settings = settings
        self.desktop = desktop
        self.takes_link: Callable[[str], bool] = lambda _: False
        """It is offered each web link first, and tells whether it deals with that."""
        self._saving = TaskSet()
        self.keymap = Keymap(settings.current.keys)
        self.theme = Theme(dark=self._is_dark(), text_size=settings.current.text_size)
        settings.changed.connect(self._refresh)
        desktop.changed.connect(self._refresh)

    @property
    def animates(self) -> bool:
        motion = self.settings.current.motion
        if motion == "system":
            return not self.desktop.prefers_stillness()
        return motion == "full"

    def show_toast(self, message: str) -> None:
        self.toast_requested.emit(message)

    def open_web_link(self, target: str) -> None:
        if not is_web_address(target):
            self.show_toast(tr("Only http and https links can be opened."))
        elif not self.takes_link(target):
            self.open_in_browser(target)

    def open_in_browser(self, target: str) -> None:
        if not self.desktop.open_url(target):
            self.show_toast(tr("No browser could be started for this link."))

    def change(self, **values: object) -> None:
        """Change settings, and say so if they cannot be saved."""
        self.settings.change(**values)
        self._saving.start(self._save())

    async def saved(self) -> None:
        """Return once every change of the settings has been written, or has failed to be."""
        await self._saving.wait()

    async def _save(self) -> None:
        await asyncio.to_thread(self.settings.save)
        if self.settings.problem:
            self.show_toast(self.settings.problem)

    def _is_dark(self) -> bool:
        appearance = self.settings.current.appearance
        if appearance == "system":
            return self.desktop.prefers_dark()
        return appearance == "dark"

    def _refresh(self) -> None:
        dark = self._is_dark()
        text_size = self.settings.current.text_size
        if (dark, text_size) != (self.theme.dark, self.theme.text_size):
            self.theme = Theme(dark=dark, text_size=text_size)
        if self.settings.current.keys != self.keymap.chosen:
            self.keymap = Keymap(self.settings.current.keys)
            self.keys_changed.emit()
        self.changed.emit()
