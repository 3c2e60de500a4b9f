"""The main window, which wires its parts together."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QPoint
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from loop_desktop.backends.transcripts.backend import TranscriptBackend
from loop_desktop.chats.chat import Chat
from loop_desktop.host.language import tr
from loop_desktop.ui import tasks
from loop_desktop.ui.appearance import Appearance
from loop_desktop.ui.chat_page import ChatPage
from loop_desktop.ui.commands import Handlers
from loop_desktop.ui.context import Context
from loop_desktop.ui.header import Header
from loop_desktop.ui.menus import MainMenu
from loop_desktop.ui.progress import Progress
from loop_desktop.ui.toast import Toast
from loop_desktop.ui.watch import watch
from loop_desktop.ui.welcome import Welcome

NAME = "Loop Desktop"


class Window(QMainWindow):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.page: ChatPage | None = None
        self.project: Path | None = None
        self._opening: asyncio.Task[None] | None = None
        self._appearance = Appearance(context, self)
        self.header = Header(context)
        self.welcome = Welcome()
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        body = QWidget()
        column = QVBoxLayout(body)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.header)
        column.addWidget(self.pages, 1)
        self.setCentralWidget(body)
        self.progress = Progress(body)
        self.toast = Toast(body)
        self.menu = MainMenu(self, self.handlers, self._checked)
        self.header.more.clicked.connect(self._show_menu)
        self.welcome.open_requested.connect(self._choose_file)
        context.said.connect(self.toast.say)
        self.setAcceptDrops(True)
        self.setMinimumSize(420, 320)
        self.resize(1100, 800)
        self.welcome.setFocus()
        self._describe()

    def handlers(self) -> Handlers:
        own = {"open_file": self._choose_file, "quit": self.close, "menu": self._show_menu}
        return {**self._appearance.handlers(), **(self.page.handlers() if self.page else {}), **own}

    def open_later(self, path: Path) -> None:
        """Open a path in place of whatever is still being opened. The present chat stays if that fails."""
        if self._opening:
            self._opening.cancel()
        self._opening = tasks.start(self.open(path), self._show_problem)

    async def open(self, path: Path) -> None:
        if path.is_dir():
            self.project = path.absolute()
            self._describe()
            return
        chat = Chat(TranscriptBackend(path, watch))
        chat.listeners.append(lambda _: self.progress.report(path.name, chat.conversation.loading.fraction))
        try:
            await chat.open()
        finally:
            chat.listeners.clear()
            self.progress.hide()
        self.show_chat(chat)

    def show_chat(self, chat: Chat) -> None:
        previous, self.page = self.page, ChatPage(self.context, chat)
        self.page.described.connect(self._describe)
        self.pages.setCurrentIndex(self.pages.addWidget(self.page))
        self.page.setFocus()
        self.welcome.show_problem("")
        self._describe()
        if previous:
            previous.discard()
            tasks.start(previous.chat.close(), self.toast.say)

    async def shut_down(self) -> None:
        if self._opening:
            self._opening.cancel()
        if self.page:
            await self.page.chat.close()

    def dragEnterEvent(self, event: QDragEnterEvent, /) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent, /) -> None:
        self.open_later(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))
        event.acceptProposedAction()

    def _checked(self) -> dict[str, bool]:
        return self._appearance.checked() | {"follow": bool(self.page and self.page.view.port.following)}

    def _choose_file(self) -> None:
        dialog = QFileDialog(self, tr("Open a session or a Markdown file"), str(self.project or Path.home()))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda name: self.open_later(Path(name)))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _show_menu(self) -> None:
        corner = self.header.more.mapToGlobal(self.header.more.rect().bottomRight())
        self.menu.popup(corner + QPoint(-self.menu.sizeHint().width(), 4))

    def _show_problem(self, problem: str) -> None:
        (self.toast.say if self.page else self.welcome.show_problem)(problem)

    def _describe(self) -> None:
        conversation = self.page.chat.conversation if self.page else None
        title = (conversation.title or tr("Untitled chat")) if conversation else NAME
        self.header.describe(title, conversation.info.project if conversation else str(self.project or ""))
        self.header.thinking.setVisible(conversation is not None)
        # Qt takes [*] in a title for the place of its "modified" mark; doubled, it is shown once.
        shown = f"{title} — {NAME}".replace("[*]", "[*][*]")
        self.setWindowTitle(shown if self.page and self.page.is_painted else NAME)
