"""Desktop notifications and the application's badge, for chats that want the user while out of sight."""

import asyncio
import contextlib
import sys
from html import escape
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from loop_desktop.conversation.state import Alert
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import tr, translatable
from loop_desktop.host.lookup import find_program
from loop_desktop.host.processes import DEVNULL, spawn
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.activation import bring_forward
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.shell import Shell

if TYPE_CHECKING:
    from loop_desktop.ui.notifier.tray import TrayIcon

_WORDS = {
    Alert.WAITING: translatable("{agent} is waiting for your approval"),
    Alert.ASKING: translatable("{agent} has a question for you"),
    Alert.FINISHED: translatable("{agent} has finished"),
    Alert.FAILED: translatable("{agent} could not finish"),
}


class Notifier(QObject):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._context = shell.context
        self._window = shell.window
        self._pages = shell.pages
        self._core = shell.core
        self._tray: TrayIcon | None = None
        self._shell = shell
        self._latest: ChatReplica | None = None
        self._in_terminals: set[tuple[str, str]] = set()
        self.badge = 0
        shell.follow(self._core.alerted, self._alert)
        shell.follow(self._core.changed, self._count)
        shell.follow(self._core.directory.changed, self._notice_terminals)
        shell.went_to_tray.connect(self._count)
        shell.window.installEventFilter(self)
        self._count()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        if event.type() == QEvent.Type.Show:
            self._count()
        return False

    def _count(self) -> None:
        count = sum(chat.state.unread or chat.conversation.is_waiting for chat in self._core.all_chats)
        application = QApplication.instance()
        if count != self.badge and isinstance(application, QApplication):
            self.badge = count
            application.setBadgeNumber(count)
        if self._is_in_tray():
            self._tray_icon().show()
        if self._tray:
            self._tray.describe(self._core.all_chats)
            if not (count or self._is_in_tray()):
                self._tray.hide()

    def _alert(self, chat: ChatReplica, alert: Alert) -> None:
        self._latest = chat
        self._notify(tr(_WORDS[alert], agent=agent_name(chat.conversation.info.agent)), chat.title)

    def _notice_terminals(self) -> None:
        listings = ((core.machine, core.directory.listing) for core in self._core.everywhere)
        waiting = {(name, entry.id): entry for name, listing in listings for entry in listing.saved if entry.waiting}
        for key in waiting.keys() - self._in_terminals:
            self._latest = None
            entry = waiting[key]
            self._notify(tr("{agent} is waiting in your terminal", agent=agent_name(entry.agent)), entry.title)
        self._in_terminals = set(waiting)

    def _notify(self, heading: str, title: str) -> None:
        # Linux notification servers read the body as markup.
        body = escape(title, quote=False) if sys.platform == "linux" else title
        announce(self._window, f"{heading}: {title}")
        if not self._context.settings.current.notifications:
            return
        QApplication.alert(self._window)
        if self._context.desktop.has_tray() and QSystemTrayIcon.supportsMessages():
            self._tray_icon().show()
            self._tray_icon().showMessage(heading, body, self._window.windowIcon())
        else:
            tasks.start(_notify_send(heading, body), self._pages.show_problem)

    def _is_in_tray(self) -> bool:
        return self._window.isHidden() and self._context.desktop.has_tray()

    def _tray_icon(self) -> "TrayIcon":
        from loop_desktop.ui.notifier.tray import TrayIcon

        if self._tray is None:
            self._tray = TrayIcon(self._shell, self._visit)
            self._tray.messageClicked.connect(lambda: self._visit(self._latest))
            self._tray.describe(self._core.all_chats)
        return self._tray

    def _visit(self, chat: ChatReplica | None) -> None:
        if chat in self._core.all_chats:
            self._pages.show_chat(chat)
        bring_forward(self._window)


async def _notify_send(heading: str, body: str) -> None:
    if program := await asyncio.to_thread(find_program, "notify-send"):
        command = [program, "--app-name=Loop Desktop", "--", heading, body]
        with contextlib.suppress(ValueError):
            async with await spawn(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) as child:
                await child.process.wait()
