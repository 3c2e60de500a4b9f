"""Every action, once. The menus, the shortcuts and the timeline's keys all come from this table."""

import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QKeyCombination, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QWidget

from loop_desktop.host.language import later, tr

Handlers = Mapping[str, Callable[[], object]]
"""What a widget does for each command that is its business, by the command's name."""


class Command(NamedTuple):
    name: str
    title: str
    keys: tuple[str, ...]
    menu: str = ""
    reading: bool = False
    """Its keys act only while the timeline has focus."""


FILE, EDIT, VIEW, APPEARANCE, GO = later("File"), later("Edit"), later("View"), later("Appearance"), later("Go")

CHAT = later("Chat")
_MAC = sys.platform == "darwin"
# On macOS, Qt calls Cmd "Ctrl" and Control "Meta".
_ANSWER, _CONTROL = ("Ctrl+Shift", "Meta") if _MAC else ("Alt", "Ctrl")

TABLE = (
    Command("new_chat", later("New chat"), ("Ctrl+N",), FILE),
    Command("open_file", later("Open file…"), ("Ctrl+O",), FILE),
    Command("export", later("Export…"), ("Ctrl+Shift+E",), FILE),
    Command("settings", later("Settings"), ("Ctrl+,",), FILE),
    Command("demo", later("Show a sample conversation"), (), FILE),
    Command("quit", later("Quit"), ("Ctrl+Q",), FILE),
    Command("copy", later("Copy"), ("Ctrl+C", "Ctrl+Ins"), EDIT, reading=True),
    Command("copy_markdown", later("Copy as Markdown"), ("Ctrl+Shift+C",), EDIT, reading=True),
    Command("copy_row", later("Copy row"), ("Y",), EDIT, reading=True),
    Command("copy_message", later("Copy message"), ("Shift+Y",), EDIT, reading=True),
    Command("select_all", later("Select all"), ("Ctrl+A",), EDIT, reading=True),
    Command("find", later("Find in chat"), ("Ctrl+F",), EDIT),
    Command("start_find", later("Find in chat"), ("/",), reading=True),
    Command("next_match", later("Next match"), ("N", "F3"), EDIT, reading=True),
    Command("previous_match", later("Previous match"), ("Shift+N", "Shift+F3"), EDIT, reading=True),
    Command("search", later("Search all chats"), ("Ctrl+K",), EDIT),
    Command("compose", later("Write a prompt"), ("I",), CHAT, reading=True),
    Command("attach", later("Attach files…"), ("Ctrl+Shift+A",), CHAT),
    Command("allow", later("Allow"), (f"{_ANSWER}+Y",), CHAT),
    Command("reject", later("Reject"), (f"{_ANSWER}+N",), CHAT),
    Command("stop", later("Stop"), ("Ctrl+.",), CHAT),
    Command("retry", later("Retry"), ("Ctrl+R",), CHAT),
    Command("pin_chat", later("Pin or unpin chat"), (), CHAT),
    Command("rename_chat", later("Rename chat…"), (), CHAT),
    Command("archive_chat", later("Archive or unarchive chat"), (), CHAT),
    Command("delete_chat", later("Delete chat…"), (), CHAT),
    Command("sidebar", later("Sidebar"), ("Ctrl+B",), VIEW),
    Command("filter_chats", later("Filter chats"), ("Ctrl+Shift+F",), VIEW),
    Command("palette", later("Command palette"), ("Ctrl+Shift+P",), VIEW),
    Command("keys", later("Keyboard shortcuts"), ("?",), VIEW, reading=True),
    Command("outline", later("Outline"), ("O",), VIEW, reading=True),
    Command("thinking", later("Show thinking"), ("T",), VIEW, reading=True),
    Command("follow", later("Follow new content"), ("Shift+F",), VIEW, reading=True),
    Command("larger_text", later("Larger text"), ("Ctrl++", "Ctrl+="), VIEW),
    Command("smaller_text", later("Smaller text"), ("Ctrl+-",), VIEW),
    Command("usual_text", later("Usual text size"), ("Ctrl+0",), VIEW),
    Command("system_theme", later("System theme"), (), APPEARANCE),
    Command("light_theme", later("Light theme"), (), APPEARANCE),
    Command("dark_theme", later("Dark theme"), (), APPEARANCE),
    Command("next_chat", later("Next chat"), (f"{_CONTROL}+Tab",), GO),
    Command("previous_chat", later("Previous chat"), (f"{_CONTROL}+Shift+Tab",), GO),
    Command("next_prompt", later("Next prompt"), ("]",), GO, reading=True),
    Command("previous_prompt", later("Previous prompt"), ("[",), GO, reading=True),
    Command("first", later("Jump to first"), ("G", "Home", "Ctrl+Home"), GO, reading=True),
    Command("latest", later("Jump to latest"), ("Shift+G", "End", "Ctrl+End"), GO, reading=True),
    Command("next_row", later("Next row"), ("J", "Down"), reading=True),
    Command("previous_row", later("Previous row"), ("K", "Up"), reading=True),
    Command("page_down", later("Page down"), ("Space", "PgDown"), reading=True),
    Command("page_up", later("Page up"), ("Shift+Space", "PgUp"), reading=True),
    Command("activate", later("Open"), ("Return", "Enter"), reading=True),
    Command("expand", later("Expand, or scroll right"), ("Right",), reading=True),
    Command("collapse", later("Collapse, or scroll left"), ("Left",), reading=True),
    Command("next_target", later("Next link or button"), ("Tab",), reading=True),
    Command("previous_target", later("Previous link or button"), ("Shift+Tab", "Shift+Backtab"), reading=True),
    Command("deselect", later("Clear the selection"), ("Esc",), reading=True),
    Command("menu", later("Menu"), ("F10",)),
)
COMMANDS = {command.name: command for command in TABLE}
_MENU_ROLES = {"settings": QAction.MenuRole.PreferencesRole, "quit": QAction.MenuRole.QuitRole}


def reading_command(event: QKeyEvent) -> str | None:
    """Return the name of the timeline's command that a key stands for."""
    modifiers = event.modifiers() & ~(Qt.KeyboardModifier.KeypadModifier | Qt.KeyboardModifier.GroupSwitchModifier)
    text = event.text()
    if len(text) == 1 and text.isascii() and text.isprintable() and not text.isalnum() and text != " ":
        # Many layouts need Shift or AltGr (which Windows reports as Ctrl+Alt) to type a bracket or a question mark.
        held = modifiers & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        if held != Qt.KeyboardModifier.ControlModifier:
            return _reading_keys().get(QKeySequence(text))
    return _reading_keys().get(QKeySequence(QKeyCombination(modifiers, Qt.Key(event.key()))))


def key_label(name: str) -> str:
    """Return a command's first key as people write it."""
    keys = COMMANDS[name].keys
    return QKeySequence(keys[0]).toString(QKeySequence.SequenceFormat.NativeText) if keys else ""


def hint(name: str) -> str:
    """Return a command's title with its key, for a tooltip."""
    title, key = tr(COMMANDS[name].title), key_label(name)
    return f"{title} ({key})" if key else title


def action(name: str, handler: Callable[[], object], parent: QWidget) -> QAction:
    """Return a menu entry. A reading key is only shown there: the timeline handles it while it has focus."""
    command = COMMANDS[name]
    made = QAction(tr(command.title) + (f"\t{key_label(name)}" if command.reading else ""), parent)
    if not command.reading:
        made.setShortcuts([QKeySequence(key) for key in command.keys])
    # macOS moves entries to the application menu, and would otherwise guess which by their English titles.
    made.setMenuRole(_MENU_ROLES.get(name, QAction.MenuRole.NoRole))
    # A key that is held down must not answer one approval after another.
    made.setAutoRepeat(command.menu != CHAT)
    made.triggered.connect(lambda: handler())
    return made


@cache
def _reading_keys() -> dict[QKeySequence, str]:
    return {QKeySequence(key): command.name for command in TABLE if command.reading for key in command.keys}
