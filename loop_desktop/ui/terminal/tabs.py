"""Which terminals the folder of the chat on show has, and which of them is in the pane."""

import asyncio
from collections.abc import Coroutine
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from PySide6.QtCore import QObject, Signal

from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.client.terminal_directory import TerminalDirectory
from loop_desktop.core.requests import chats
from loop_desktop.core.requests.terminals import SavedCommand
from loop_desktop.host.imports import import_in_background
from loop_desktop.host.task_set import TaskSet
from loop_desktop.terminal.screen import has_emulator
from loop_desktop.terminal.stream import TerminalFacts
from loop_desktop.ui.base import tasks
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.terminal.type_ahead import TypeAhead

if TYPE_CHECKING:
    from loop_desktop.ui.terminal.pane import TerminalPane
    from loop_desktop.ui.terminal.view import TerminalView


class FolderTabs(Struct):
    """What the user has chosen for one folder's terminals."""

    current: str = ""
    is_hidden: bool = False
    saved: list[SavedCommand] = []


class TerminalTabs(QObject):
    pane_loaded = Signal()
    shown = Signal(bool)
    """Whether the pane is open."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.shell = shell
        self.pane: TerminalPane | None = None
        self.opening = asyncio.Lock()
        self._tasks = TaskSet()
        shell.closing.connect(self._tasks.cancel)
        self._directories: dict[str, TerminalDirectory] = {}
        self._folders: dict[tuple[str, str], FolderTabs] = {}

    @property
    def chat(self) -> ChatReplica | None:
        """The chat on show, if it has a folder for a terminal."""
        chat = self.shell.pages.chat
        return chat if chat and chat.folder.exists else None

    @property
    def view(self) -> "TerminalView | None":
        return self.pane.view if self.pane else None

    @property
    def listed(self) -> list[TerminalFacts]:
        chat = self.chat
        if chat is None:
            return []
        return [facts for facts in self.directory_of(chat.machine).terminals if facts.folder == chat.folder.path]

    def directory_of(self, machine: str) -> TerminalDirectory:
        if machine not in self._directories:
            directory = self.shell.core.on(machine).terminals
            self._directories[machine] = directory
            self.shell.follow(directory.changed, self.show)
            self.shell.follow(directory.link.changed, self.show)
        return self._directories[machine]

    def of_folder(self, chat: ChatReplica) -> FolderTabs:
        return self._folders.setdefault((chat.machine, chat.folder.path), FolderTabs())

    def forget_lost(self, chat: ChatReplica) -> None:
        self.directory_of(chat.machine).forget_lost(chat.folder.path)

    def start(self, work: Coroutine[Any, Any, object]) -> None:
        self._tasks.add(tasks.start(work, self.shell.context.show_toast))

    async def has_pane(self, chat: ChatReplica) -> bool:
        return await asyncio.to_thread(has_emulator) and await self.directory_of(chat.machine).is_available()

    async def open(self, chat: ChatReplica, saved: SavedCommand | None = None, *, takes_focus: bool = True) -> None:
        """Start a shell or a saved command in a new tab, or in the way that is left where there is no pane."""
        async with self.opening:
            has_pane, _ = await asyncio.gather(self.has_pane(chat), self._load_pane())
            if has_pane and self.pane:
                terminal = await self.directory_of(chat.machine).open(chat.folder.path, self.pane.usual_size(), saved)
                self.choose(chat, terminal, takes_focus=takes_focus)
            elif saved:
                await chats.run_command(chat, saved.line)
            else:
                self.shell.commands.run("terminal")

    async def open_shell(self, chat: ChatReplica) -> None:
        """Start a shell, and give it the keys that are pressed meanwhile."""
        window = self.shell.window
        typed = TypeAhead(self.shell.context.keymap)
        with typed.taking_from(window.focusWidget() or window):
            await self.open(chat)
        if self.view and chat is self.chat:
            typed.type_into(self.view)

    async def reveal(self, terminal: str) -> None:
        if chat := self.chat:
            await asyncio.gather(self.directory_of(chat.machine).catch_up(), self._load_pane())
            self.choose(chat, terminal, takes_focus=True)

    def choose(self, chat: ChatReplica, terminal: str, *, takes_focus: bool) -> None:
        tabs = self.of_folder(chat)
        tabs.current = terminal
        tabs.is_hidden = False
        self.show()
        if takes_focus and self.view and chat is self.chat:
            self.view.setFocus()

    def show(self) -> None:
        chat = self.chat
        listed = self.listed
        is_open = bool(chat and listed and not self.of_folder(chat).is_hidden)
        self.shown.emit(is_open)
        if self.pane is None:
            if is_open:
                self.start(self._load_pane())
            return
        if chat and is_open:
            tabs = self.of_folder(chat)
            current = next((facts for facts in listed if facts.id == tabs.current), listed[-1])
            tabs.current = current.id
            self.pane.show_terminals(self.directory_of(chat.machine).link, listed, current, tabs.saved)
        else:
            self.pane.put_away()
        self.pane.drop_views(but={facts.id for each in self._directories.values() for facts in each.terminals})

    def programs(self) -> list[str]:
        return [facts.program for each in self._directories.values() for facts in each.terminals if facts.program]

    async def close_all(self) -> None:
        await asyncio.gather(*(directory.close_all() for directory in self._directories.values()))

    async def _load_pane(self) -> None:
        if self.pane or not await asyncio.to_thread(has_emulator):
            return
        await import_in_background("loop_desktop.terminal.ghostty")
        from loop_desktop.ui.terminal.pane import TerminalPane

        if self.pane is None:
            self.pane = TerminalPane(self.shell)
            self.pane_loaded.emit()
