"""Puts the sidebar in the window, and its folders in the settings."""

from functools import partial
from typing import TYPE_CHECKING

from loop_desktop.host.language import tr
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.sidebar.controller import SidebarController

if TYPE_CHECKING:
    from loop_desktop.ui.widgets.settings_form import SettingsForm


def install(shell: Shell) -> None:
    SidebarController(shell)
    shell.add_settings_page(tr("Chat folders"), partial(_fill_folders, shell), "folder-search", is_per_machine=True)


def _fill_folders(shell: Shell, form: "SettingsForm") -> None:
    from loop_desktop.ui.sidebar.folders_page import add_folders

    add_folders(form, shell.core.on(form.machine))
