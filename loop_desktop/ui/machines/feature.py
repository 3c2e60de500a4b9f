"""Names the machine of the chat on show, says when its link is down, and adds the settings of machines."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QGuiApplication

from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.shell import Shell

if TYPE_CHECKING:
    from loop_desktop.ui.chat.page import ChatPage
    from loop_desktop.ui.machines.chip import MachineChip
    from loop_desktop.ui.widgets.settings_form import SettingsForm


def install(shell: Shell) -> None:
    MachinesController(shell)
    shell.add_settings_page(tr("Machines"), partial(_fill_settings, shell), "server-cog")


def _fill_settings(shell: Shell, form: "SettingsForm") -> None:
    from loop_desktop.ui.machines.settings_page import fill_machines_page

    fill_machines_page(shell, form)


class MachinesController(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._shell = shell
        self._machines = shell.core.machines
        self._known = set(self._machines.saved)
        self._offered_update: set[str] = set()
        self._page: ChatPage | None = None
        self._chip: MachineChip | None = None
        shell.commands.register("add_machine", self._add)
        shell.context.takes_link = self._take_link
        shell.pages.switched.connect(self._follow_page)
        shell.settings_closed.connect(self._lend_again)
        shell.follow(self._machines.changed, self._follow_machines)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.applicationStateChanged.connect(self._follow_focus)
        self._follow_page()

    def _add(self) -> None:
        from loop_desktop.ui.machines.adding import offer_to_add

        offer_to_add(self._shell, browses=True)

    def _take_link(self, target: str) -> bool:
        chat = self._shell.pages.chat
        if not (chat and chat.machine):
            return False
        from loop_desktop.ui.machines.forwarding import offer_forward

        return offer_forward(self._shell, self._machines.named(chat.machine), target)

    def _follow_focus(self, state: Qt.ApplicationState) -> None:
        if state is Qt.ApplicationState.ApplicationActive:
            for core in self._machines.listed:
                core.link.check_now()

    def _lend_again(self) -> None:
        """The models, keys or MCP servers may have changed."""
        for core in self._machines.listed:
            if core.link.is_connected:
                tasks.start(core.lend(), str)

    def _follow_machines(self) -> None:
        pages = self._shell.pages
        gone = self._known - self._machines.saved.keys()
        self._known = set(self._machines.saved)
        if pages.project_machine in gone:
            pages.choose_project("")
        if pages.chat and pages.chat.machine in gone:
            pages.show_chat(None)
        for core in self._machines.listed:
            if core.link.meets_other_version and core.machine not in self._offered_update:
                from loop_desktop.ui.machines.actions import connect_or_update

                self._offered_update.add(core.machine)
                connect_or_update(self._shell, core)

    def _follow_page(self) -> None:
        page = self._shell.pages.page
        if page is self._page:
            return
        self._page = page
        if self._chip:
            self._chip.hide()
            self._chip.deleteLater()
            self._chip = None
        if page and page.chat.machine:
            from loop_desktop.ui.machines.banner import LinkBanner
            from loop_desktop.ui.machines.chip import MachineChip

            core = self._machines.named(page.chat.machine)
            LinkBanner(self._shell, core, page)
            self._chip = MachineChip(self._shell.context, core)
            self._shell.add_beside_title(self._chip)
