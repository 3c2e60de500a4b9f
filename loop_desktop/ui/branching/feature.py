"""Puts going back in the menus and the command table, and serves the buttons at both ends of a branch."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.requests import chats
from loop_desktop.host.language import tr
from loop_desktop.timeline.calls import RowAction
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.command_table import COMMANDS
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.shell import Shell

if TYPE_CHECKING:
    from loop_desktop.ui.branching.going_back import GoingBack

WAYS = "edit_prompt", "retry_turn", "branch", "hand_over"


def install(shell: Shell) -> None:
    BranchingController(shell)


class BranchingController(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._page: ChatPage | None = None
        self._unsent: dict[tuple[str, str], Prompt] = {}
        for way in WAYS:
            shell.commands.register(way, partial(self._run, way), enabled=self._has_messages)
        shell.commands.register("rewind", self._rewind, enabled=self._has_messages)
        shell.pages.switched.connect(self._follow_page)
        self._follow_page()

    def _has_messages(self) -> bool:
        return bool(self._page and self._page.chat.conversation.messages)

    def _run(self, way: str) -> None:
        """A command acts on the turn in focus, else on the latest. A hand-over takes the whole chat."""
        assert self._page
        view = self._page.view
        focused = view.attention.focused if view.hasFocus() and way != "hand_over" else None
        self._offer(way, focused.message if focused else "")

    def _rewind(self) -> None:
        from loop_desktop.ui.reading.chooser import Chooser
        from loop_desktop.ui.reading.outline import prompt_items

        async def choose(page: ChatPage) -> None:
            await page.chat.load_all()
            if page is self._page:
                context = self._shell.context
                prompts = [
                    message for message in reversed(page.chat.conversation.messages) if message.role is Role.USER
                ]
                items = prompt_items(context, prompts, partial(self._offer, "edit_prompt"))
                Chooser(page, context.theme, tr("Go back to which prompt?"), items)

        assert self._page
        tasks.start(choose(self._page), self._shell.context.show_toast)

    def _offer(self, way: str, message: str) -> None:
        if self._has_messages():
            tasks.start(self._going_back().offer(way, message), self._shell.context.show_toast)

    def _going_back(self) -> "GoingBack":
        from loop_desktop.ui.branching.going_back import GoingBack

        assert self._page
        return GoingBack(self._shell, self._page.chat, self._unsent)

    def _follow_page(self) -> None:
        page = self._shell.pages.page
        if page is self._page:
            return
        self._page = page
        if page:
            for way in WAYS:
                page.view.commands.register_for_rows(way, lambda action: self._offer(action.command, action.subject))
            for name in ("open_source", "open_branch", "read_brief"):
                page.view.commands.register_for_rows(name, self._follow_link)
            page.view.menu_opening.connect(self._add_to_menu)
            page.chat.tell(chats.show_branch_links(page.chat))

    def _follow_link(self, action: RowAction) -> None:
        from loop_desktop.ui.branching import ends

        assert self._page
        ends.follow(self._shell, self._page.chat, action)

    def _add_to_menu(self, menu: QMenu, key: Key | None) -> None:
        message = self._page.chat.conversation.message(key.message) if self._page and key else None
        if message is None:
            return
        menu.addSeparator()
        if message.role is Role.USER:
            menu.addAction(tr(COMMANDS["edit_prompt"].title), partial(self._offer, "edit_prompt", message.key))
        menu.addAction(tr(COMMANDS["retry_turn"].title), partial(self._offer, "retry_turn", message.key))
        menu.addAction(tr(COMMANDS["branch"].title), partial(self._offer, "branch", message.key))
        menu.addAction(tr("Hand over from here…"), partial(self._offer, "hand_over", message.key))
