"""Puts the Changes panel, its button, its commands and its settings in the window."""

from functools import partial
from typing import TYPE_CHECKING

from loop_desktop.host.language import tr
from loop_desktop.ui.changes.controller import ChangesController
from loop_desktop.ui.shell import Shell

if TYPE_CHECKING:
    from loop_desktop.ui.widgets.settings_form import SettingsForm


def install(shell: Shell) -> None:
    ChangesController(shell)
    shell.add_settings_page(tr("Checkpoints"), partial(_fill_settings, shell), "history", is_per_machine=True)


def _fill_settings(shell: Shell, form: "SettingsForm") -> None:
    from loop_desktop.ui.changes.settings_page import add_checkpoint_settings

    add_checkpoint_settings(form, shell.core.on(form.machine))
