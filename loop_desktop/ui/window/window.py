"""The main window, which wires its parts together."""

from functools import cached_property
from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QObject, QPoint, QSize
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QVBoxLayout, QWidget

from loop_desktop.core.client.core import Core
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.host.folders import is_installed_here
from loop_desktop.host.language import tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.command_table import COMMANDS
from loop_desktop.ui.base.commands import Commands
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.chat.page import ChatPage
from loop_desktop.ui.chat.pages import ChatPages
from loop_desktop.ui.shell import Places, Shell
from loop_desktop.ui.widgets.menus import MainMenu
from loop_desktop.ui.widgets.progress import OpeningProgress
from loop_desktop.ui.widgets.side_pane import SidePane
from loop_desktop.ui.widgets.split import Split
from loop_desktop.ui.widgets.tab_order import step_focus
from loop_desktop.ui.widgets.toast import Toast
from loop_desktop.ui.window.appearance import Appearance
from loop_desktop.ui.window.cover import Cover
from loop_desktop.ui.window.header import Header
from loop_desktop.ui.window.quitting import Quitting

NAME = "Loop Desktop"

FIRST_SIZE = QSize(1100, 800)


class Window(QMainWindow):
    _has_features = False

    def __init__(self, context: Context, core: Core) -> None:
        super().__init__()
        self.context = context
        appearance = Appearance(context, self)
        self.header = Header(context)
        self.pages = ChatPages(context, core)
        body = QWidget()
        column = _stack(body, self.header, self.pages)
        side_pane = SidePane(body)
        self.split = Split(side_pane)
        self.progress = OpeningProgress(body)
        self.toast = Toast(side_pane)
        cover = Cover(context, self.split, self.pages, self.toast)
        self.setCentralWidget(cover)
        places = Places(self.split, side_pane, self.header.beside_title, self.header.buttons, column, cover.show_page)
        self.shell = Shell(self, context, core, self.pages, places)
        self.quitting = Quitting(self.shell)
        appearance.register(self.shell.commands)
        self._register(self.shell.commands)
        self._connect(core)
        self.installEventFilter(self)
        self.setAcceptDrops(True)
        self.setMinimumSize(420, 320)
        self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize()))
        self.pages.setFocus()
        self._describe()

    @property
    def page(self) -> ChatPage | None:
        return self.pages.page

    @cached_property
    def menu(self) -> MainMenu:
        """It brings the window's shortcuts, so it is made with the features, or for a key that comes sooner."""
        return MainMenu(self, self.context, self.shell.commands, self.run)

    def restore_layout(self) -> None:
        last = self.shell.core.memory.state
        self.restoreGeometry(QByteArray.fromBase64(last.geometry.encode(errors="replace")))
        self.split.wanted = last.sidebar

    def install_features(self) -> None:
        """Add what the first paint does without. Only from now on is the window's state saved."""
        if self._has_features:
            return
        from loop_desktop.ui.window.features import FEATURES

        self._has_features = True
        self.removeEventFilter(self)
        self.pages.welcome_if_empty()
        self.menu.ensurePolished()
        for install in FEATURES:
            install(self.shell)
        self.pages.switched.connect(self._remember)
        self.pages.described.connect(self._remember_chat)
        self.shell.closing.connect(self._remember)
        self._remember_chat()
        self.shell.core.keep_joining()
        self.pages.is_up.set()

    def run(self, command: str) -> None:
        if command not in self.shell.commands:
            # A key can come while a large file is still being opened.
            self.install_features()
        self.shell.commands.run(command)

    def open_later(self, path: Path) -> None:
        self.pages.start_opening(self.pages.open(path))

    def successor(self) -> "Window":
        """Hand what is on show to a new window, whose words are all made afresh, and retire this one."""
        self.shell.close()
        window = Window(self.context, self.shell.core)
        window.restore_layout()
        window.show()
        self.pages.hand_over(window.pages)
        window.install_features()
        self.hide()
        self.deleteLater()
        return window

    async def shut_down(self) -> None:
        """End the program's work: this is for the last window."""
        self.shell.close()
        core = self.shell.core
        self.pages.shut_down()
        await self.quitting.stop_lasting_work()
        await core.close(stops_work=self.quitting.stops_work)
        await core.memory.saved()
        await self.context.saved()

    def eventFilter(self, watched: QObject, event: QEvent, /) -> bool:
        """Make the shortcuts for a key that comes before the features."""
        if event.type() == QEvent.Type.ShortcutOverride:
            self.menu.ensurePolished()
        return False

    def closeEvent(self, event: QCloseEvent, /) -> None:
        event.setAccepted(self.quitting.may_close())

    def focusNextPrevChild(self, forwards: bool, /) -> bool:
        return step_focus(self, forwards=forwards)

    def changeEvent(self, event: QEvent, /) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.ActivationChange, QEvent.Type.WindowStateChange):
            self.pages.update_seen()

    def dragEnterEvent(self, event: QDragEnterEvent, /) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent, /) -> None:
        self.open_later(next(Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()))
        event.acceptProposedAction()

    def _register(self, commands: Commands) -> None:
        commands.register("new_chat", self._new_chat)
        commands.register("open_file", self._choose_file)
        commands.register("demo", self._show_demo)
        commands.register("palette", self._show_palette)
        commands.register("menu", self._show_menu)
        commands.register("quit", self.quitting.quit)

    def _connect(self, core: Core) -> None:
        for button, command in (
            (self.header.follow, "follow"),
            (self.header.find_button, "find"),
            (self.header.outline, "outline"),
            (self.header.more, "menu"),
        ):
            button.clicked.connect(lambda _checked=False, name=command: self.run(name))
        self.header.sidebar.clicked.connect(self._press_sidebar_button)
        self.pages.commanded.connect(self.run)
        self.context.command_requested.connect(self._run_or_explain)
        self.pages.following_changed.connect(self.header.follow.setChecked)
        self.pages.ringless_focus_changed.connect(self.header.mark_focus_below)
        self.pages.switched.connect(self.toast.end_waiting)
        self.pages.described.connect(self._describe)
        self.split.arranged.connect(lambda: self.header.offer_sidebar(not self.split.docked))
        self.context.toast_requested.connect(self.toast.say)
        self.shell.branch_changed.connect(self.header.name_branch)
        self.shell.follow(core.loading, self.progress.report)
        self.shell.follow(core.failed, self.toast.say)
        self.shell.follow(core.met_other_version, self._offer_to_stop_other_version)

    def _press_sidebar_button(self) -> None:
        """A click leaves the keyboard where it is, unless the sidebar now covers that."""
        focused = self.focusWidget()
        self.run("sidebar")
        if self.split.docked and focused and focused is not self.header.sidebar:
            focused.setFocus()

    def _run_or_explain(self, command: str) -> None:
        self.install_features()
        if self.shell.commands.is_enabled(command):
            self.run(command)
        else:
            title = tr(COMMANDS[command].title).removesuffix("…")
            self.toast.say(tr("“{command}” is not available in this chat right now.", command=title))

    def _offer_to_stop_other_version(self, words: str) -> None:
        from loop_desktop.ui.widgets.other_version import OtherVersionDialog

        def stop() -> None:
            self.pages.welcome.show_problem("")
            tasks.start(self.shell.core.stop_other_version(), self.toast.say)

        if not self.findChild(OtherVersionDialog):
            OtherVersionDialog(self, words, stop).open()

    def _new_chat(self) -> None:
        chat = self.pages.chat
        if chat and chat.folder.exists and not is_installed_here(Path(chat.folder.project)):
            self.pages.choose_project(chat.folder.project, chat.machine)
        self.split.retreat()
        self.pages.show_chat(None)
        self.install_features()

    def _remember_chat(self) -> None:
        if not self.pages.is_remembered():
            self._remember()

    def _remember(self) -> None:
        geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        self.pages.remember(geometry=geometry, sidebar=self.split.wanted)

    def _choose_file(self) -> None:
        from loop_desktop.ui.widgets.file_dialog import FileDialog

        folder = "" if self.pages.project_machine else self.pages.project
        dialog = FileDialog(self, tr("Open a session or a Markdown file"), folder or str(Path.home()))
        dialog.setFileMode(FileDialog.FileMode.ExistingFile)
        dialog.fileSelected.connect(lambda name: self.open_later(Path(name)))
        dialog.open()

    def _show_palette(self) -> None:
        from loop_desktop.ui.reading.palette import open_palette

        memory = self.shell.core.memory
        recent = memory.state.recent_commands
        open_palette(self, self.context, self.shell.commands, recent, lambda names: memory.keep(recent_commands=names))

    def _show_demo(self) -> None:
        self.pages.start_opening(self.pages.carry_out(LaunchRequest(demo=True)))

    def _show_menu(self) -> None:
        corner = self.header.more.mapToGlobal(self.header.more.rect().bottomRight())
        self.menu.popup(corner + QPoint(-self.menu.sizeHint().width(), 4))

    def _describe(self) -> None:
        chat = self.pages.chat
        if chat:
            self.header.describe(_title_of(chat), chat.folder.project)
        elif self.pages.other:
            self.header.describe(self.pages.other.accessibleName(), "")
        else:
            self.header.describe(tr("New chat"), "")
        for button in (self.header.follow, self.header.thinking, self.header.find_button, self.header.outline):
            button.setVisible(chat is not None)
        title = NAME
        if self.page and self.page.is_painted:
            title = f"{_title_of(self.page.chat)} — {NAME}"
        # Qt takes [*] in a title for the place of its "modified" mark; doubled, it is shown once.
        self.setWindowTitle(title.replace("[*]", "[*][*]"))


def _title_of(chat: ChatReplica) -> str:
    if chat.title:
        return chat.title
    if chat.conversation.messages:
        return tr("Untitled chat")
    return tr("New chat")


def _stack(body: QWidget, header: QWidget, pages: QWidget) -> QVBoxLayout:
    column = QVBoxLayout(body)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    column.addWidget(header)
    column.addWidget(pages, 1)
    body.setFocusProxy(pages)
    return column
