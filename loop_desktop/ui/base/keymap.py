"""Which keys stand for which command."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence

from loop_desktop.host.language import tr
from loop_desktop.ui.base.command_table import COMMANDS, PAST_TERMINAL, TABLE

Chosen = Mapping[str, Sequence[str]]
"""The keys that the user gave commands in place of their usual ones."""

_IGNORED = Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.GroupSwitchModifier
_CONTROL_OR_ALT = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier
# The letter in the same place on a Latin keyboard. The last three are Ukrainian and Belarusian.
_LATIN = dict(zip("ЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮІЇЎ", "QWERTYUIOP[]ASDFGHJKL;'ZXCVBNM,.S]O", strict=True))


class Keymap:
    def __init__(self, chosen: Chosen | None = None) -> None:
        self.chosen = dict(chosen or {})

    def keys(self, name: str) -> list[QKeySequence]:
        """A usual key that the user has given to another command is left out, so no key has two meanings."""
        if name in self.chosen:
            return [key for key in map(QKeySequence, self.chosen[name]) if key.toString()]
        return [key for key in usual_keys(name) if key not in self._given]

    def owner(self, key: QKeySequence) -> str | None:
        """Return the command that has this key."""
        return next((command.name for command in TABLE if key in self.keys(command.name)), None)

    def label(self, name: str) -> str:
        """Return a command's first key as people write it."""
        return next(map(written, self.keys(name)), "")

    def labels(self, name: str) -> list[str]:
        """Return all of a command's keys as people write them. Qt has two names for some, which count once."""
        shown = (key for key in self.keys(name) if "Backtab" not in key.toString())
        return list(dict.fromkeys(map(written, shown)))

    def hint(self, name: str) -> str:
        """Return a command's title with its key, for a tooltip."""
        title = tr(COMMANDS[name].title)
        key = self.label(name)
        return f"{title} ({key})" if key else title

    def reading_command(self, event: QKeyEvent) -> str | None:
        """Return the name of the timeline's command that a key stands for."""
        return self._reading_keys.get(key_of(event))

    def terminal_command(self, event: QKeyEvent) -> str | None:
        """Return the name of the terminal's own command that a key stands for."""
        return self._terminal_keys.get(key_of(event))

    def passes_terminal(self, event: QKeyEvent) -> bool:
        """Tell whether a key in a terminal goes to the window, rather than to the shell."""
        key = key_of(event)
        # Shift is what types some of these keys, such as the plus, and what turns Tab into Backtab.
        spellings = key.toString().replace("Backtab", "Tab"), key.toString().replace("Shift++", "+")
        return any(own.toString() in spellings for name in PAST_TERMINAL for own in self.keys(name))

    @cached_property
    def _terminal_keys(self) -> dict[QKeySequence, str]:
        return {key: command.name for command in TABLE if command.in_terminal for key in self.keys(command.name)}

    @cached_property
    def _given(self) -> set[QKeySequence]:
        return {QKeySequence(key) for name, keys in self.chosen.items() if name in COMMANDS for key in keys}

    @cached_property
    def _reading_keys(self) -> dict[QKeySequence, str]:
        return {key: command.name for command in TABLE if command.reading for key in self.keys(command.name)}


def usual_keys(name: str) -> list[QKeySequence]:
    return [QKeySequence(key) for key in COMMANDS[name].keys]


def written(key: QKeySequence) -> str:
    return key.toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def key_of(event: QKeyEvent) -> QKeySequence:
    """Return a key press as the command table spells it, whatever the keyboard's layout."""
    modifiers = event.modifiers() & ~_IGNORED
    # Many layouts need Shift or AltGr (which Windows reports as Ctrl+Alt) to type a bracket or a question mark.
    if _is_punctuation(event.text()) and _is_typing(modifiers):
        return QKeySequence(event.text())
    key = event.key()
    if key <= 0xFFFF and (latin := _LATIN.get(chr(key).upper())):
        key = ord(latin)
    return QKeySequence(QKeyCombination(modifiers, Qt.Key(key)))


def _is_typing(modifiers: Qt.KeyboardModifier) -> bool:
    return modifiers & _CONTROL_OR_ALT != Qt.KeyboardModifier.ControlModifier


def _is_punctuation(text: str) -> bool:
    return len(text) == 1 and text.isascii() and text.isprintable() and not text.isalnum() and text != " "
