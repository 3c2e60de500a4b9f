"""Opens the settings, with the pages that other features have added."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.shell import Shell

if TYPE_CHECKING:
    from loop_desktop.ui.settings.view import SettingsView

_FIELDS = {
    "settings": "",
    "language": "language",
    "agent_settings": "agents",
    "mcp_servers": "mcp_servers",
    "machine_settings": "machines",
    "change_keys": "keys",
}
"""The commands that open the settings, each with the field that it goes to."""
_STAYING = {
    *_FIELDS,
    *("find", "palette", "menu", "keys", "about_app", "quit"),
    *("system_theme", "light_theme", "dark_theme", "larger_text", "smaller_text", "usual_text"),
}
"""Every other command of the window leaves the settings first, so that the user sees what it does."""


def install(shell: Shell) -> None:
    opener = SettingsOpener(shell)
    for command, field in _FIELDS.items():
        shell.commands.register(command, partial(opener.open, field))


class SettingsOpener(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._view: SettingsView | None = None
        self._opening: asyncio.Task[None] | None = None
        # These serve in place of the chat's, so that no key answers an approval that is out of sight.
        self._commands = Commands()
        shell.add_command_scope(lambda: self._commands if self._view else None, on_top=True)
        shell.follow(shell.commands.running, self._make_way)
        shell.pages.switched.connect(self.close)
        shell.closing.connect(self._stop_opening)

    def open(self, field: str) -> None:
        if not self._view:
            self._stop_opening()
            pages = self._shell.pages
            machine = pages.project_machine if pages.shows_welcome and field == "agents" else ""
            self._opening = tasks.start(self._open(field, machine), self._shell.context.show_toast)
        elif field:
            self._view.reveal(field)

    def close(self) -> None:
        if view := self._view:
            self._view = None
            self._shell.cover(None)
            view.deleteLater()
            self._shell.settings_closed.emit()

    def _switch_to(self, machine: str) -> None:
        self._stop_opening()
        self._opening = tasks.start(self._open("", machine), self._shell.context.show_toast)

    async def _open(self, field: str, machine: str) -> None:
        from loop_desktop.core.requests import agents
        from loop_desktop.ui.settings.machine_switch import machine_switch, settings_of
        from loop_desktop.ui.settings.mcp_page import stored_servers
        from loop_desktop.ui.settings.pages import all_pages
        from loop_desktop.ui.settings.view import SettingsView

        shell = self._shell
        await shell.context.saved()
        # A toast is soon gone, and the user may have mended the file since.
        stored = await asyncio.to_thread(SettingsStore, shell.context.settings.path)
        core = shell.core.on(machine)
        far = await settings_of(shell, machine)
        known = await agents.every_agent(core, asks_shell=False)
        pages = all_pages(core, known, await stored_servers(), shell.settings_pages)
        view = SettingsView(shell.context, pages, stored.problem, far)
        if len(machines := [each.machine for each in shell.core.everywhere]) > 1 and machine in machines:
            view.offer_machines(partial(machine_switch, shell.context, machines, machine, self._switch_to))
        if old := self._view:
            view.show_section(old.section)
            shell.cover(None)
            old.deleteLater()
        view.left.connect(self.close)
        self._commands.register("find", view.start_search)
        self._view = view
        shell.cover(view)
        view.navigation.setFocus()
        if field:
            view.reveal(field)

    def _make_way(self, command: str) -> None:
        if command not in _STAYING:
            self._stop_opening()
            self.close()

    def _stop_opening(self) -> None:
        if self._opening:
            self._opening.cancel()
