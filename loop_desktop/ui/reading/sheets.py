"""The command palette and the sheet of keys, both from the command table."""

from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from loop_desktop.host.language import tr
from loop_desktop.ui.base.command_table import TABLE
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.keymap import Keymap
from loop_desktop.ui.reading.chooser import Chooser, Item
from loop_desktop.ui.widgets import plain_text
from loop_desktop.ui.widgets.sheet import SheetDialog

_UNLISTED = "palette", "start_find", "menu"
_KEYS_SHOWN = 2


def open_palette(over: QWidget, context: Context, commands: Commands) -> None:
    items = [
        Item(tr(command.title), context.keymap.label(command.name), partial(commands.run, command.name))
        for command in TABLE
        if command.name not in _UNLISTED and commands.is_enabled(command.name)
    ]
    Chooser(over, context.theme, tr("Type a command"), items)


class KeySheet(SheetDialog):
    def __init__(self, keymap: Keymap, parent: QWidget) -> None:
        super().__init__(parent, tr("Keyboard shortcuts"))
        window = parent.window()
        self.resize(min(860, window.width() - 16), min(800, window.height() - 16))
        sections = QHBoxLayout(self.content) if self.width() >= 760 else QVBoxLayout(self.content)
        sections.setContentsMargins(24, 20, 24, 24)
        sections.setSpacing(40)
        sections.addLayout(_section(keymap, tr("While reading"), reading=True), 1)
        sections.addLayout(_section(keymap, tr("Anywhere"), reading=False), 1)


def _section(keymap: Keymap, title: str, *, reading: bool) -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(4)
    grid.setColumnStretch(0, 1)
    grid.addWidget(plain_text.label(title, "title"), 0, 0)
    listed = [command for command in TABLE if keymap.keys(command.name) and command.reading == reading]
    for row, command in enumerate(listed, 1):
        keys = QHBoxLayout()
        keys.setSpacing(4)
        keys.addStretch(1)
        shown = (key for key in keymap.keys(command.name)[:_KEYS_SHOWN] if "Backtab" not in key.toString())
        # Return and Enter have one name in Chinese.
        for name in dict.fromkeys(key.toString(QKeySequence.SequenceFormat.NativeText) for key in shown):
            cap = plain_text.label(name, "key")
            cap.setWordWrap(False)
            keys.addWidget(cap)
        grid.addWidget(plain_text.label(tr(command.title)), row, 0)
        grid.addLayout(keys, row, 1)
    grid.setRowStretch(len(listed) + 1, 1)
    return grid
