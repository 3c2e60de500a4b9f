"""The command palette, from the command table."""

from functools import partial

from PySide6.QtWidgets import QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base.command_table import TABLE
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.reading.chooser import Chooser, Item

_UNLISTED = "palette", "start_find", "menu"


def open_palette(over: QWidget, context: Context, commands: Commands) -> None:
    items = [
        Item(tr(command.title), context.keymap.label(command.name), partial(commands.run, command.name))
        for command in TABLE
        if command.name not in _UNLISTED and commands.is_enabled(command.name)
    ]
    Chooser(over, context.theme, tr("Type a command"), items)
