"""The icon in the system's tray, which says what is running or waiting and leads back to the window."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QIcon, QPainter
from PySide6.QtWidgets import QMenu, QSystemTrayIcon

from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.shell import Shell

SIZE = 64
LONGEST_TITLE = 50


class TrayIcon(QSystemTrayIcon):
    def __init__(self, shell: Shell, visit: Callable[[ChatReplica | None], None]) -> None:
        super().__init__(shell.window.windowIcon(), shell)
        self._shell = shell
        self._visit = visit
        self._described: object = None
        self._menu = QMenu()
        self.setContextMenu(self._menu)
        self.activated.connect(self._activate)

    def describe(self, chats: list[ChatReplica]) -> None:
        waiting = [chat for chat in chats if chat.conversation.is_waiting]
        running = [chat for chat in chats if chat.conversation.running and chat not in waiting]
        finished = [chat for chat in chats if chat.state.unread and chat not in waiting + running]
        groups = {tr("waiting"): waiting, tr("running"): running, tr("finished"): finished}
        entries = [(chat, f"{_title_of(chat)} · {state}") for state, group in groups.items() for chat in group]
        if entries == self._described:
            return
        self._described = entries
        lines = ["Loop Desktop"]
        if waiting:
            lines.append(plural(len(waiting), "{n} chat is waiting for you", "{n} chats are waiting for you"))
        if running:
            lines.append(plural(len(running), "{n} chat is still working", "{n} chats are still working"))
        self.setToolTip("\n".join(lines))
        self.setIcon(self._icon("warning" if waiting else "accent", has_dot=bool(waiting or running)))
        self._fill_menu(entries)

    def _fill_menu(self, entries: list[tuple[ChatReplica, str]]) -> None:
        self._menu.clear()
        for chat, title in entries:
            self._menu.addAction(title, partial(self._visit, chat))
        self._menu.addSeparator()
        self._menu.addAction(tr("Open Loop Desktop"), partial(self._visit, None))
        self._menu.addAction(tr("Quit"), lambda: self._shell.commands.run("quit"))

    def _icon(self, colour: str, *, has_dot: bool) -> QIcon:
        picture = self._shell.window.windowIcon().pixmap(SIZE, SIZE)
        if has_dot and not picture.isNull():
            theme = self._shell.context.theme
            with QPainter(picture) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme["surface"])
                painter.drawEllipse(QRectF(30, 30, 34, 34))
                painter.setBrush(theme[colour])
                painter.drawEllipse(QRectF(35, 35, 24, 24))
        return QIcon(picture)

    def _activate(self, reason: QSystemTrayIcon.ActivationReason) -> None:
        if reason != QSystemTrayIcon.ActivationReason.Context:
            self._visit(None)


def _title_of(chat: ChatReplica) -> str:
    """A single ampersand would make a shortcut."""
    return " ".join(chat.title.split())[:LONGEST_TITLE].replace("&", "&&") or tr("Untitled chat")
