"""What closing the window does while agents are working, and asking before that would lose a chat or a draft."""

import asyncio
import contextlib
from collections.abc import Iterator

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QPushButton

from loop_desktop.conversation.state import Ability
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.shell import Shell

STOPPING_SECONDS = 5


class Quitting(QObject):
    agreed = Signal()
    """The program is to end."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.stops_work = False
        """The running chats are to end with the program."""
        self._shell = shell
        self._is_agreed = False
        self._is_asking = False
        self._has_just_saved = False
        self._leaves_tray = False

    def quit(self) -> None:
        """Close the window, and leave no icon in the tray."""
        self._leaves_tray = True
        self._shell.window.show()
        self._shell.window.close()

    def may_close(self) -> bool:
        """Tell whether the window can go now. If not, it is closed or hidden once the user has decided."""
        if self._is_agreed:
            return True
        chats = self._shell.core.all_chats
        if any(chat.has_unsaved_draft for chat in chats) and not self._has_just_saved:
            tasks.start(self._save_drafts_and_close(), lambda _: None)
            return False
        working = list(filter(is_at_work, chats))
        choice = self._shell.context.settings.current.when_closing
        has_work = bool(working or self._programs())
        if _warnings(chats) or (has_work and choice == "ask"):
            self._ask(working, chats)
            return False
        return self._decide(stops_work=has_work and choice == "stop", has_work=bool(working))

    async def stop_lasting_work(self) -> None:
        if self.stops_work:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(STOPPING_SECONDS):
                    await asyncio.gather(*(work.stop() for work in self._shell.lasting_work))

    def _programs(self) -> list[str]:
        return [name for work in self._shell.lasting_work for name in work.names()]

    def _decide(self, *, stops_work: bool, has_work: bool) -> bool:
        """Return whether the program ends, rather than going to the tray."""
        leaves_tray = self._leaves_tray
        self._leaves_tray = False
        if has_work and not (stops_work or leaves_tray) and self._shell.context.desktop.has_tray():
            self._shell.window.hide()
            self._shell.pages.update_seen()
            self._shell.went_to_tray.emit()
            return False
        self.stops_work = stops_work
        self._is_agreed = True
        self.agreed.emit()
        return True

    def _ask(self, working: list[ChatReplica], chats: list[ChatReplica]) -> None:
        from loop_desktop.ui.widgets.dialogs import ConfirmDialog, DialogKind

        if self._is_asking:
            return

        def choose(choice: str) -> None:
            if remember.isChecked():
                self._shell.context.change(when_closing=choice)
            self._leaves_tray = leaves_tray
            if self._decide(stops_work=choice == "stop", has_work=bool(working)):
                self._shell.window.close()

        window = self._shell.window
        leaves_tray = self._leaves_tray
        remember = QCheckBox(tr("Remember my choice"))
        kind = DialogKind.DESTRUCTIVE if _warnings(chats) else DialogKind.ORDINARY
        programs = self._programs()
        if not (working or programs):
            text = " ".join(_warnings(chats))
            question = ConfirmDialog(window, tr("Quit Loop Desktop?"), text, tr("Quit"), lambda: choose("stop"), kind)
        else:
            title = _title_for(working, programs)
            text = " ".join([*_advice(working, programs), *_warnings(chats)])
            question = ConfirmDialog(window, title, text, tr("Keep working"), lambda: choose("keep"), kind)
            stop = QPushButton(tr("Stop and quit"))
            stop.setObjectName("risky")
            stop.clicked.connect(lambda: choose("stop"))
            stop.clicked.connect(question.reject)
            question.buttons.insertWidget(2, stop)
            question.column.insertWidget(2, remember)
            question.setTabOrder(question.no, stop)
            question.setTabOrder(stop, question.yes)
        question.finished.connect(self._answered)
        self._is_asking = True
        question.open()

    async def _save_drafts_and_close(self) -> None:
        for chat in self._shell.core.all_chats:
            await chat.save_draft()
        self._has_just_saved = True
        self._shell.window.close()
        self._has_just_saved = False

    def _answered(self) -> None:
        self._is_asking = False
        self._leaves_tray = False


def is_at_work(chat: ChatReplica) -> bool:
    conversation = chat.conversation
    has_work = conversation.running or conversation.is_waiting or chat.jobs or chat.state.continues_at
    return chat.state.is_driven and bool(has_work) and not chat.is_offline


def _title_for(working: list[ChatReplica], programs: list[str]) -> str:
    if not working:
        return plural(len(programs), "{n} program is still running", "{n} programs are still running")
    if all(chat.state.continues_at and not chat.jobs for chat in working):
        one = "{n} chat is waiting for a usage limit to reset"
        return plural(len(working), one, "{n} chats are waiting for a usage limit to reset")
    return plural(len(working), "{n} chat is still working", "{n} chats are still working")


def _advice(working: list[ChatReplica], programs: list[str]) -> Iterator[str]:
    if working:
        yield tr("Agents can keep working with the window closed. Their questions wait until you open it again.")
    if programs:
        yield tr(
            "These are running in the terminal, and can go on without the window: {names}.",
            names=tr(", ").join(programs),
        )


def _warnings(chats: list[ChatReplica]) -> list[str]:
    on_servers = [chat for chat in chats if Ability.RUN_ELSEWHERE in chat.state.abilities]
    warnings = []
    if served := sum(chat.conversation.running for chat in on_servers):
        one = "{n} chat goes on running on its server, with nobody to answer its approvals."
        warnings.append(
            plural(served, one, "{n} chats keep running on their server, with nobody to answer their approvals.")
        )
    if jobs := sum(len(chat.jobs) for chat in on_servers):
        warnings.append(plural(jobs, "{n} background job will be ended.", "{n} background jobs will be ended."))
    if unsaved := sum(chat.state.is_unsaved for chat in chats):
        warnings.append(plural(unsaved, "{n} unsaved chat will be lost.", "{n} unsaved chats will be lost."))
    if drafts := sum(chat.has_unsaved_draft for chat in chats):
        one = "{n} draft could not be saved and will be lost. Cancel to copy it somewhere safe."
        warnings.append(
            plural(drafts, one, "{n} drafts could not be saved and will be lost. Cancel to copy them somewhere safe.")
        )
    return warnings
