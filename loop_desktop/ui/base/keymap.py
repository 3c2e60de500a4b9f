"""Which keys stand for which command."""

from functools import cached_property

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from loop_desktop.host.language import tr
from loop_desktop.ui.base.command_table import COMMANDS, TABLE

_IGNORED = Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.GroupSwitchModifier
_CONTROL_OR_ALT = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class Keymap:
    def keys(self, name: str) -> list[QKeySequence]:
        return [QKeySequence(key) for key in COMMANDS[name].keys]

    def label(self, name: str) -> str:
        """Return a command's first key as people write it."""
        keys = self.keys(name)
        if not keys:
            return ""
        return keys[0].toString(QKeySequence.SequenceFormat.NativeText).replace("+Return", "+Enter")

    def hint(self, name: str) -> str:
        """Return a command's title with its key, for a tooltip."""
        title = tr(COMMANDS[name].title)
        key = self.label(name)
        return f"{title} ({key})" if key else title

    def reading_command(self, event: QKeyEvent) -> str | None:
        """Return the name of the timeline's command that a key stands for."""
        modifiers = event.modifiers() & ~_IGNORED
        # Many layouts need Shift or AltGr (which Windows reports as Ctrl+Alt) to type a bracket or a question mark.
        if _is_punctuation(event.text()) and modifiers & _CONTROL_OR_ALT != Qt.KeyboardModifier.ControlModifier:
            return self._reading_keys.get(QKeySequence(event.text()))
        return self._reading_keys.get(QKeySequence(QKeyCombination(modifiers, Qt.Key(event.key()))))

    @cached_property
    def _reading_keys(self) -> dict[QKeySequence, str]:
        return {key: command.name for command in TABLE if command.reading for key in self.keys(command.name)}


def _is_punctuation(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isprintable() and not text.isalnum() and text != " "
