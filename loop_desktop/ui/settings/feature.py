"""Opens the settings, with the pages that other features have added."""

from PySide6.QtCore import QObject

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
        from loop_desktop.ui.settings.dialog import SettingsDialog
        from loop_desktop.ui.settings.pages import general_pages

        if self._is_open:
            return
        self._is_open = True
        shell = self._shell
        dialog = SettingsDialog(shell.context, [*general_pages(), *shell.settings_pages], shell.window)
        dialog.finished.connect(self._closed)
        dialog.fields[first_field].setFocus()
        dialog.open()
        dialog.reveal(first_field)

    def _closed(self) -> None:
        self._is_open = False
        self._shell.settings_closed.emit()
