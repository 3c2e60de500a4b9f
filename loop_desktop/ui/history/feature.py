"""Adds History to the window, and gives the chat on show the checkpoints of its turns in a terminal."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import chats
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.shell import Shell

if TYPE_CHECKING:
    from loop_desktop.ui.history.page import HistoryPage
    from loop_desktop.ui.widgets.settings_form import SettingsForm


def install(shell: Shell) -> None:
    HistoryFeature(shell)
    shell.add_settings_page(tr("Agents"), _fill_settings, "bot", is_per_machine=True)


def _fill_settings(form: "SettingsForm") -> None:
    form.add_heading(tr("Loop Desktop’s own server"))
    form.add_switch("share_history", tr("Let agents search and read this project’s earlier chats"))
    form.add_note(tr("They can only read, and only about the project that they work in. Secrets are masked."))


class HistoryFeature(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.page: HistoryPage | None = None
        self._shell = shell
        self._followed: ChatPage | None = None
        shell.commands.register("history", self._open_for_what_is_on_show)
        shell.context.history_requested.connect(self.open)
        shell.pages.switched.connect(self._follow_page)
        shell.closing.connect(self._stop)
        self._follow_page()

    def open(self, folder: str, machine: str) -> None:
        from loop_desktop.ui.history.page import HistoryPage

        if not (self.page and (self.page.folder, self.page.core.machine) == (folder, machine)):
            self._discard_page()
            self.page = HistoryPage(self._shell, self._shell.core.on(machine), folder)
        self._shell.pages.stop_opening()
        self._shell.show_page(self.page)
        self.page.begin()

    def _open_for_what_is_on_show(self) -> None:
        pages = self._shell.pages
        if self.page and pages.other is self.page:
            self.page.setFocus()
        elif pages.chat and pages.chat.folder.path and not pages.chat.state.is_on_server:
            self.open(pages.chat.folder.path, pages.chat.machine)
        elif pages.project:
            self.open(pages.project, pages.machine)
        else:
            self._shell.context.show_toast(tr("Open a chat or choose a project first."))

    def _follow_page(self) -> None:
        page = self._shell.pages.page
        if self.page and self._shell.pages.other is not self.page:
            self.page.rest()
        if page is None or page is self._followed:
            return
        self._followed = page
        chat = page.chat
        page.view.commands.register_for_rows("offer_hooks", lambda _: self._offer_hooks(chat))
        page.view.commands.register_for_rows("decline_hooks", lambda _: self._decline_hooks(chat))
        if chat.is_attached and chat.conversation.info.session_id:
            page.destroyed.connect(tasks.start(chats.follow_terminal(chat), str).cancel)

    def _offer_hooks(self, chat: ChatReplica) -> None:
        from loop_desktop.core.requests import hooks
        from loop_desktop.ui.chat.hook_dialog import offer_switching

        async def offer() -> None:
            agent = hooks.hooked_agent(chat.conversation.info.agent)
            if advice := await offer_switching(shell.window, shell.core.on(chat.machine), agent, on=True):
                shell.context.show_toast(advice)

        shell = self._shell
        tasks.start(offer(), shell.context.show_toast)

    def _decline_hooks(self, chat: ChatReplica) -> None:
        from loop_desktop.core.requests import hooks

        agent = hooks.hooked_agent(chat.conversation.info.agent)
        tasks.start(hooks.decline(self._shell.core.on(chat.machine), agent), self._shell.context.show_toast)

    def _discard_page(self) -> None:
        if self.page:
            self.page.discard()
            self.page = None

    def _stop(self) -> None:
        self._shell.context.history_requested.disconnect(self.open)
        if self.page:
            self.page.rest()
