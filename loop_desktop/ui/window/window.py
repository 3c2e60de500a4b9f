"""The main window, which wires its parts together."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QEvent, QPoint, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QVBoxLayout, QWidget

from loop_desktop.chats.chat import Chat
from loop_desktop.chats.launch import LaunchRequest
from loop_desktop.chats.open_chats import OpenChats
from loop_desktop.host.folders import is_installed_here
from loop_desktop.host.language import tr
from loop_desktop.ui.base.commands import Handlers
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.chat.pages import ChatPages
from loop_desktop.ui.chat.welcome import Welcome
from loop_desktop.ui.widgets.menus import MainMenu
from loop_desktop.ui.widgets.progress import OpeningProgress
from loop_desktop.ui.widgets.split import Split
from loop_desktop.ui.widgets.tab_order import step_focus
from loop_desktop.ui.widgets.toast import Toast
from loop_desktop.ui.window.appearance import Appearance
from loop_desktop.ui.window.header import Header
from loop_desktop.ui.window.quitting import Quitting

if TYPE_CHECKING:
    from loop_desktop.ui.settings.dialog import SettingsDialog
    from loop_desktop.ui.sidebar.controller import SidebarController
    from loop_desktop.ui.start.new_chat_form import NewChatForm
    from loop_desktop.ui.start.servers import Servers

NAME = "Loop Desktop"


class Window(QMainWindow):
    def __init__(self, context: Context, chats: OpenChats | None = None) -> None:
        super().__init__()
        self.context = context
        self.shelf: SidebarController | None = None
        self.servers: Servers
        self.starter: NewChatForm | None = None
        self._succession: asyncio.Task[Window] | None = None
        self._settings: SettingsDialog | None = None
        self._first_setting = "appearance"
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
        body.setFocusProxy(self.pages)
        self.split = Split(body)
        self.setCentralWidget(self.split)
        self.progress = OpeningProgress(body)
        self.toast = Toast(body)
        self.switcher = ChatPages(context, self.pages, self.progress, chats)
        self._quitting = Quitting(self, self.switcher.chats)
        self.switcher.switched.connect(self._switched)
        self.switcher.described.connect(self._describe)
        self.switcher.failed.connect(self._show_problem)
        self.split.arranged.connect(lambda: self.header.offer_sidebar(not self.split.docked))
        self.header.sidebar.clicked.connect(self._toggle_sidebar)
        self.menu = MainMenu(self, self.handlers, self._checked)
        self.header.more.clicked.connect(self._show_menu)
        self.header.find_button.clicked.connect(lambda: self.run("find"))
        self.header.outline.clicked.connect(lambda: self.run("outline"))
        self.welcome.open_requested.connect(self._choose_file)
        self.welcome.demo_button.clicked.connect(self._show_demo)
        context.toast_requested.connect(self.toast.say)
        self.setAcceptDrops(True)
        self.setMinimumSize(420, 320)
        self.resize(QSize(1100, 800).boundedTo(self.screen().availableSize()))
        self.pages.setFocusProxy(self.welcome)
        self.welcome.setFocus()
        self._describe()

    @property
    def page(self) -> ChatPage | None:
        return self.switcher.page

    def restore_layout(self) -> None:
        last = self.switcher.marks.window
        self.restoreGeometry(QByteArray.fromBase64(last.geometry.encode(errors="replace")))
        self.split.wanted = last.sidebar

    def install_features(self) -> None:
        """Add the parts that the first paint does without."""
        if not self.shelf:
            from loop_desktop.ui.notifier.notifier import Notifier
            from loop_desktop.ui.sidebar.controller import SidebarController
            from loop_desktop.ui.start.servers import Servers

            self.notifier = Notifier(self.context, self, self.switcher)
            self.shelf = SidebarController(self.context, self.switcher, self.split, self.run)
            self.servers = Servers(self.context, self.switcher, self.shelf)
            self._offer_agents()
            self.switcher.described.connect(self._remember_chat)
            self._remember_chat()

    def run(self, command: str) -> None:
        if handler := self.handlers().get(command):
            handler()

    def handlers(self) -> Handlers:
        own = {"open_file": self._choose_file, "quit": self.close, "menu": self._show_menu}
        own |= {"new_chat": self._new_chat, "sidebar": self._toggle_sidebar}
        own |= {"settings": self._show_settings, "palette": self._show_palette, "demo": self._show_demo}
        shelf = self.shelf.handlers() if self.shelf else {}
        return {**self._appearance.handlers(), **(self.page.handlers() if self.page else {}), **shelf, **own}

    def open_later(self, path: Path) -> None:
        self.switcher.start_opening(self.open(path))

    async def open(self, path: Path) -> None:
        await self.switcher.open(path)

    async def carry_out(self, request: LaunchRequest) -> None:
        if request.server:
            self.install_features()
            await self.servers.attach(request.server)
        else:
            await self.switcher.carry_out(request)

    async def successor(self) -> "Window":
        """Hand the open chats to a new window, whose words are all made afresh, and retire this one."""
        # An arrow key held on the list of languages asks again before the first answer.
        self._succession = self._succession or asyncio.ensure_future(self._hand_over())
        return await self._succession

    async def _hand_over(self) -> "Window":
        await self._stop_parts()
        go_on, window = self.switcher.let_go(), Window(self.context, self.switcher.chats)
        window._first_setting = "language"
        window.restore_layout()
        window.show()
        go_on(window.switcher)
        window.install_features()
        for url in self.servers.named if self.shelf else ():
            window.servers.add(url)
        self.hide()
        self.deleteLater()
        return window

    def show_chat(self, chat: Chat) -> None:
        self.switcher.show(chat)

    async def shut_down(self) -> None:
        await self._stop_parts()
        await self.switcher.shut_down()

    async def _stop_parts(self) -> None:
        if self.starter:
            self.starter.stop()
        if self.shelf:
            self._remember()
            await self.shelf.shut_down()

    def closeEvent(self, event: QCloseEvent, /) -> None:
        event.setAccepted(self._quitting.may_close())

    def focusNextPrevChild(self, forwards: bool, /) -> bool:
        return step_focus(self, forwards=forwards)

    def changeEvent(self, event: QEvent, /) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.ActivationChange, QEvent.Type.WindowStateChange):
            self.switcher.update_seen()

    def dragEnterEvent(self, event: QDragEnterEvent, /) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent, /) -> None:
        self.open_later(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))
        event.acceptProposedAction()

    def _checked(self) -> dict[str, bool]:
        return self._appearance.checked() | {"follow": bool(self.page and self.page.view.port.following)}

    def _new_chat(self) -> None:
        workspace = self.page.chat.workspace if self.page else None
        if workspace and workspace.exists() and not is_installed_here(Path(workspace.project)):
            self.switcher.project = workspace.project
        self.split.retreat()
        self.switcher.show(None)
        self.install_features()

    def _toggle_sidebar(self) -> None:
        self.install_features()
        self.split.toggle()

    def _switched(self) -> None:
        self.pages.setFocusProxy(self.page or self.welcome)
        self.welcome.show_problem("")
        self.toast.end_waiting()
        if self.shelf:
            self._offer_agents()
            self._remember()

    def _offer_agents(self) -> None:
        if not self.page:
            from loop_desktop.ui.start.new_chat_form import NewChatForm

            if not self.starter:
                self.starter = NewChatForm(self.context, self.switcher, self.servers)
                self.welcome.add_starter(self.starter)
            self.starter.refresh()
            self.welcome.setFocus()

    def _remember_chat(self) -> None:
        if self.shelf and not self.switcher.is_remembered():
            self._remember()

    def _remember(self) -> None:
        geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        self.switcher.remember(geometry=geometry, sidebar=self.split.wanted)

    def _choose_file(self) -> None:
        from loop_desktop.ui.widgets.file_dialog import FileDialog

        dialog = FileDialog(self, tr("Open a session or a Markdown file"), self.switcher.project or str(Path.home()))
        dialog.setFileMode(FileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda name: self.open_later(Path(name)))
        dialog.open()

    def _show_settings(self) -> None:
        from loop_desktop.ui.settings.dialog import SettingsDialog

        self.install_features()
        assert self.shelf
        if not self._settings:
            self._settings = SettingsDialog(self.context, self.switcher.marks, self.shelf.library.refresh, self)
            self._settings.finished.connect(self._settings_closed)
            self._settings.fields[self._first_setting].setFocus()
            self._settings.open()

    def _settings_closed(self) -> None:
        self._settings, self._first_setting = None, "appearance"
        self._offer_agents()

    def _show_palette(self) -> None:
        from loop_desktop.ui.reading.sheets import open_palette

        open_palette(self, self.context.theme, self.handlers())

    def _show_demo(self) -> None:
        self.switcher.start_opening(self.carry_out(LaunchRequest(demo=True)))

    def _show_menu(self) -> None:
        corner = self.header.more.mapToGlobal(self.header.more.rect().bottomRight())
        self.menu.popup(corner + QPoint(-self.menu.sizeHint().width(), 4))

    def _show_problem(self, problem: str) -> None:
        (self.toast.say if self.page else self.welcome.show_problem)(problem)

    def _describe(self) -> None:
        conversation = self.page.chat.conversation if self.page else None
        title = NAME
        if self.page:
            title = self.page.chat.title or (
                tr("Untitled chat") if self.page.chat.conversation.messages else tr("New chat")
            )
        self.header.describe(title, conversation.info.project if conversation else self.switcher.project)
        for button in (self.header.thinking, self.header.find_button, self.header.outline):
            button.setVisible(conversation is not None)
        # Qt takes [*] in a title for the place of its "modified" mark; doubled, it is shown once.
        shown = f"{title} — {NAME}".replace("[*]", "[*][*]")
        self.setWindowTitle(shown if self.page and self.page.is_painted else NAME)
