"""Desktop notifications and the application's badge, for chats that want the user while out of sight."""

import contextlib
import sys
from html import escape

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from loop_desktop.chats.chat import Alert, Chat
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.language import tr, translatable
from loop_desktop.host.lookup import find_program
from loop_desktop.host.processes import DEVNULL, spawn
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.activation import bring_forward
from loop_desktop.ui.base.announce import announce
from loop_desktop.ui.shell import Shell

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
        self._chats = shell.services.chats
        self._tray: QSystemTrayIcon | None = None
        self._latest: Chat | None = None
        self.badge = 0
        shell.follow(self._chats.alerted, self._alert)
        shell.follow(self._chats.changed, self._count)
        self._count()

    def _count(self) -> None:
        count = sum(c.unread or c.waiting for c in self._chats.chats)
        application = QApplication.instance()
        if count != self.badge and isinstance(application, QApplication):
            self.badge = count
            application.setBadgeNumber(count)
            if self._tray and not count:
                self._tray.hide()

    def _alert(self, chat: Chat, alert: Alert) -> None:
        self._latest = chat
        heading = tr(_WORDS[alert], agent=agent_name(chat.conversation.info.agent))
        # Linux notification servers read the body as markup.
        body = escape(chat.title, quote=False) if sys.platform == "linux" else chat.title
        announce(self._window, f"{heading}: {chat.title}")
        if not self._context.settings.current.notifications:
            return
        QApplication.alert(self._window)
        if QSystemTrayIcon.isSystemTrayAvailable() and QSystemTrayIcon.supportsMessages():
            if not self._tray:
                self._tray = QSystemTrayIcon(self._window.windowIcon(), self)
                self._tray.messageClicked.connect(self._visit)
                self._tray.activated.connect(self._visit)
            self._tray.show()
            self._tray.showMessage(heading, body, self._window.windowIcon())
        elif program := find_program("notify-send"):
            tasks.start(_run([program, "--app-name=Loop Desktop", "--", heading, body]), self._pages.show_problem)

    def _visit(self) -> None:
        if self._latest in self._chats.chats:
            self._pages.show_chat(self._latest)
        bring_forward(self._window)


async def _run(command: list[str]) -> None:
    with contextlib.suppress(ValueError):
        async with await spawn(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) as child:
            await child.process.wait()
