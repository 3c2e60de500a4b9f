"""Opens a group of attempts, and offers to try a past turn with other agents."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QMenu

from loop_desktop.host.language import tr
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.command_table import COMMANDS
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.shell import Shell

if TYPE_CHECKING:
    from loop_desktop.ui.attempts.page import AttemptsPage


def install(shell: Shell) -> None:
    AttemptsFeature(shell)


class AttemptsFeature(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.page: AttemptsPage | None = None
        self._shell = shell
        self._followed: ChatPage | None = None
        shell.commands.register("replay_turn", self._replay_turn_in_focus, enabled=self._can_replay)
        shell.commands.register("show_attempts", self._open_own, enabled=self._own_group)
        shell.context.attempts_requested.connect(self.open)
        shell.pages.switched.connect(self._follow_page)
        shell.closing.connect(self._stop)
        self._follow_page()

    def open(self, group: str, machine: str) -> None:
        from loop_desktop.ui.attempts.page import AttemptsPage

        page = AttemptsPage(self._shell, self._shell.core.on(machine), group)
        self._shell.show_page(page)
        self.page = page

    def _own_group(self) -> str:
        chat = self._shell.pages.chat
        listed = self._shell.core.on(chat.machine).directory.listing.attempts.get(chat.id) if chat else None
        return listed.group if listed else ""

    def _open_own(self) -> None:
        self._shell.context.attempts_requested.emit(self._own_group(), self._shell.pages.machine)

    def _can_replay(self) -> bool:
        chat = self._shell.pages.chat
        return bool(chat and chat.conversation.messages and chat.state.record and chat.folder.is_repository)

    def _replay_turn_in_focus(self) -> None:
        if page := self._shell.pages.page:
            focused = page.view.attention.focused if page.view.hasFocus() else None
            self._replay(focused.message if focused else page.chat.conversation.messages[-1].key)

    def _replay(self, message: str) -> None:
        from loop_desktop.ui.attempts.choosing import offer_replay

        if chat := self._shell.pages.chat:
            tasks.start(offer_replay(self._shell, chat, message), self._shell.context.show_toast)

    def _follow_page(self) -> None:
        pages = self._shell.pages
        if self.page and pages.other is not self.page:
            self.page.discard()
            self.page = None
        if pages.page and pages.page is not self._followed:
            self._followed = pages.page
            pages.page.view.menu_opening.connect(self._add_to_menu)

    def _add_to_menu(self, menu: QMenu, key: Key | None) -> None:
        if key and self._can_replay():
            menu.addAction(tr(COMMANDS["replay_turn"].title), lambda: self._replay(key.message))

    def _stop(self) -> None:
        self._shell.context.attempts_requested.disconnect(self.open)
        if self.page:
            self.page.discard()
