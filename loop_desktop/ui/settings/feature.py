"""Opens the settings, with the pages that other features have added."""

import asyncio

from PySide6.QtCore import QObject

from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.base import tasks
from loop_desktop.ui.shell import Shell


def install(shell: Shell) -> None:
    opener = SettingsOpener(shell)
    shell.commands.register("settings", lambda: opener.open("appearance"))
    shell.commands.register("language", lambda: opener.open("language"))
    shell.commands.register("mcp_servers", lambda: opener.open("mcp_servers"))


class SettingsOpener(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._is_open = False

    def open(self, first_field: str) -> None:
        if not self._is_open:
            self._is_open = True
            opening = tasks.start(self._open(first_field), self._shell.context.show_toast)
            self._shell.closing.connect(opening.cancel)

    async def _open(self, first_field: str) -> None:
        from loop_desktop.core.requests import projects
        from loop_desktop.ui.settings.dialog import SettingsDialog
        from loop_desktop.ui.settings.mcp_page import stored_servers
        from loop_desktop.ui.settings.pages import general_pages

        shell = self._shell
        await shell.context.saved()
        # A toast is soon gone, and the user may have mended the file since.
        stored = await asyncio.to_thread(SettingsStore, shell.context.settings.path)
        pages = general_pages(shell.core, await projects.agents(shell.core), await stored_servers())
        dialog = SettingsDialog(shell.context, [*pages, *shell.settings_pages], stored.problem, shell.window)
        dialog.finished.connect(self._closed)
        dialog.fields[first_field].setFocus()
        dialog.open()
        dialog.reveal(first_field)

    def _closed(self) -> None:
        self._is_open = False
        self._shell.settings_closed.emit()
