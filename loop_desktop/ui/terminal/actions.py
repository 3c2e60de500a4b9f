"""What the user can ask of a chat's terminals that takes a request to the core."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from loop_desktop.conversation.messages import File
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import terminals
from loop_desktop.core.requests.terminals import TEST, ProjectCommands, SavedCommand
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.terminal.links import ScreenLink
from loop_desktop.timeline.calls import OpenFile
from loop_desktop.ui.reading.chooser import Chooser, Item
from loop_desktop.ui.terminal.saved_commands import SavedCommandsDialog, shown_name
from loop_desktop.ui.terminal.tabs import TerminalTabs
from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind

PROMPT_SECONDS = 3
"""How long a shell that has just been started gets to show its prompt."""
_RETRY_SECONDS = 0.1
Act = Callable[[SavedCommand], Coroutine[Any, Any, None]]


class TerminalActions:
    def __init__(self, tabs: TerminalTabs, chat: ChatReplica) -> None:
        self._chat = chat
        self._tabs = tabs
        self._shell = tabs.shell
        self._context = tabs.shell.context
        self._core = tabs.shell.core.on(chat.machine)
        self._link = tabs.directory_of(chat.machine).link

    async def new_tab(self) -> None:
        await self._tabs.open_shell(self._chat)

    async def close_tab(self) -> None:
        if (view := self._tabs.view) is None:
            return
        terminal = view.replica.id
        if any(facts.is_lost for facts in self._tabs.listed if facts.id == terminal):
            self._tabs.forget_lost(self._chat)
            return
        if program := next((facts.program for facts in self._tabs.listed if facts.id == terminal), ""):
            text = tr("{program} is still running in it, and will be stopped.", program=shown_name(program))
            question = ConfirmDialog(
                view, tr("Close this terminal?"), text, tr("Stop and close"), lambda: None, DialogKind.DESTRUCTIVE
            )
            if not await question.ask():
                return
        await terminals.close(self._link, terminal)

    async def attach_output(self) -> None:
        page = self._shell.pages.page
        if not ((view := self._tabs.view) and self._tabs.pane and page):
            return
        if page.dock is None:
            raise UserError(tr("This chat cannot be continued, so there is no prompt to attach this to."))
        text, masked = await terminals.excerpt(self._link, view.replica.id, view.emulator.selected_text())
        if not text.strip():
            raise UserError(tr("There is nothing to attach. Run a command, or select some text."))
        self._chat.add_to_draft(Prompt("", attachments=(File(tr("Terminal output"), text, "text/plain"),)))
        self._tabs.pane.set_filling(False)
        self._shell.pages.setFocus()
        if masked:
            self._context.show_toast(plural(masked, "{n} secret was masked.", "{n} secrets were masked."))

    async def offer(self, code: str) -> None:
        """Put a reply's code on an idle prompt, or else copy it. It is never run."""
        if await self._tabs.has_pane(self._chat) and (terminal := await self._prompt_taking(code)):
            await self._tabs.reveal(terminal)
        elif self._context.desktop.copy(code):
            self._context.show_toast(tr("Copied, because no shell is ready to take it without running it."))
        else:
            raise UserError(tr("Could not copy: the clipboard refused it"))

    async def open_link(self, link: ScreenLink) -> None:
        page = self._shell.pages.page
        if not (page and (view := self._tabs.view)):
            return
        if not link.line:
            if not link.target.lower().startswith(("http://", "https://")):
                raise UserError(tr("Only http and https links can be opened."))
            page.view.open_link(link.target)
            return
        path = await terminals.locate(self._link, view.replica.id, link.target)
        if page is self._shell.pages.page:
            page.view.ask(OpenFile(str(path), link.line))

    async def load_commands(self) -> ProjectCommands:
        folder = self._chat.folder
        commands = await terminals.project_commands(self._core, folder.project, folder.path)
        self._tabs.of_folder(self._chat).saved = commands.saved
        self._tabs.show()
        return commands

    async def run(self, saved: SavedCommand) -> None:
        await self._tabs.open(self._chat, saved, takes_focus=False)

    async def run_test(self) -> None:
        commands = await self.load_commands()
        if test := next((saved for saved in commands.saved if saved.name == TEST), None):
            await self.run(test)
        else:
            self._offer_commands(commands)

    async def choose_command(self) -> None:
        self._offer_commands(await self.load_commands())

    async def edit_commands(self) -> None:
        commands = await self.load_commands()
        start = self._tabs.start
        SavedCommandsDialog(self._context, self._shell.window, commands, lambda saved: start(self._save(saved))).open()

    def _offer_commands(self, commands: ProjectCommands) -> None:
        async def save_and_run(suggested: SavedCommand) -> None:
            await self._save([*commands.saved, suggested])
            await self.run(suggested)

        def item(title: str, saved: SavedCommand, act: Act) -> Item:
            return Item(title, saved.line, lambda: self._tabs.start(act(saved)), saved.line)

        items = [item(shown_name(saved.name), saved, self.run) for saved in commands.saved]
        for suggested in commands.suggested:
            items.append(item(tr("Save and run: {name}", name=shown_name(suggested.name)), suggested, save_and_run))
        items.append(Item(tr("Edit saved commands…"), "", partial(self._shell.commands.run, "edit_saved_commands")))
        Chooser(self._shell.window, self._context.theme, tr("Run a saved command"), items)

    async def _save(self, saved: list[SavedCommand]) -> None:
        await terminals.set_project_commands(self._core, self._chat.folder.project, saved)
        await self.load_commands()

    async def _prompt_taking(self, code: str) -> str:
        """Return the shell that has taken the code, if any has. The one on show is asked first."""
        tries = 1
        self._tabs.forget_lost(self._chat)
        if not any(facts.is_shell for facts in self._tabs.listed):
            await self._tabs.open(self._chat)
            tries = round(PROMPT_SECONDS / _RETRY_SECONDS)
        current = self._tabs.of_folder(self._chat).current
        shells = sorted(self._tabs.listed, key=lambda facts: facts.id != current)
        for _ in range(tries):
            for facts in shells:
                if await terminals.offer(self._link, facts.id, code):
                    return facts.id
            await asyncio.sleep(_RETRY_SECONDS)
        return ""
