"""Starting and ending the program that has a window."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from loop_desktop.core.client.core import Core
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import bundled
from loop_desktop.host.language import tr
from loop_desktop.host.processes import started_from_desktop
from loop_desktop.host.programs import ask_login_shell_for_git
from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.app.crashes import Crashes, explained
from loop_desktop.ui.app.single_instance import SingleInstance
from loop_desktop.ui.base import tasks
from loop_desktop.ui.base.activation import bring_forward
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.desktop import Desktop
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.ui.base.file_watcher import watch
from loop_desktop.ui.base.translations import use_language
from loop_desktop.ui.window.window import NAME, Window

LONGEST_UNSEEN_MS = 100


class Application(QApplication):
    """On macOS a file that is dropped on the Dock icon, or opened with this program, comes as an event."""

    def __init__(self) -> None:
        # `setStyle` would have the bindings build QStyle's 570 constants before the first paint.
        super().__init__(["loop-desktop", "-style", "Fusion"])
        self.dropped_files: asyncio.Queue[str] = asyncio.Queue()

    def event(self, event: QEvent, /) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.dropped_files.put_nowait(event.file())
            return True
        return super().event(event)


def run(request: LaunchRequest) -> int:
    """Show the window until it is closed. A path that cannot be opened raises `UserError`."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        # Qt would abort.
        raise UserError(tr("There is no display to open a window on. The subcommands, such as export, need none."))
    application = Application()
    # On Linux, Qt puts this name in the D-Bus path of the badge, where a space is not allowed.
    application.setApplicationName(NAME.replace(" ", "") if sys.platform == "linux" else NAME)
    application.setDesktopFileName("loop-desktop")
    application.setWindowIcon(QIcon(str(bundled("resources") / "icon.svg")))
    application.setQuitOnLastWindowClosed(False)
    # Python's own handler would wait for the next event, and an idle window has none.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    instance = SingleInstance()
    try:
        if instance.hand_over(request):
            return 0
    except UserError as error:
        if started_from_desktop():
            _tell(str(error))
        raise
    try:
        with EventLoop(application) as loop:
            tasks.use_loop(loop)
            loop.run_until_complete(_serve(application, instance, request))
    finally:
        instance.release()
    return 0


def _tell(problem: str) -> None:
    """Show why there will be no window, to someone who has no terminal to read it in."""
    from PySide6.QtWidgets import QMessageBox

    box = QMessageBox(QMessageBox.Icon.Warning, NAME, problem)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.exec()


class WindowKeeper(QObject):
    """The one window, which is replaced when the language changes."""

    def __init__(self, context: Context, done: Callable[[], None]) -> None:
        """`done` is called when the user has quit."""
        super().__init__()
        self._context = context
        self._done = done
        self._language = context.settings.current.language
        use_language(self._language)
        self.window = Window(context, Core(context.settings, watch))
        self.window.quitting.agreed.connect(done)
        self.window.restore_layout()
        # A chat that opens quickly is in the first frame. For a slow one, the window comes empty.
        self._is_unseen = True
        self.window.pages.filling.connect(self._show_once)
        QTimer.singleShot(LONGEST_UNSEEN_MS, self, self._show_once)
        self._replacing = QTimer(self, singleShot=True, interval=0)
        self._replacing.timeout.connect(self._replace_window)
        context.changed.connect(self._follow_language)

    async def take(self, request: LaunchRequest) -> None:
        with explained(request, self.window.pages.show_problem):
            await self.window.pages.carry_out(request)
        bring_forward(self.window)

    def _show_once(self) -> None:
        if self._is_unseen:
            self._is_unseen = False
            self.window.show()

    def _follow_language(self) -> None:
        language = self._context.settings.current.language
        if language != self._language:
            self._language = language
            use_language(language)
            # An arrow key held on the list of languages changes it again before the window has been replaced.
            self._replacing.start()

    def _replace_window(self) -> None:
        self.window = self.window.successor()
        self.window.quitting.agreed.connect(self._done)
        self.window.run("language")


async def _serve(application: Application, instance: SingleInstance, request: LaunchRequest) -> None:
    ask_login_shell_for_git()
    closed = asyncio.Event()
    context = Context(SettingsStore(), Desktop())
    crashes = Crashes(context, context.show_toast)
    keeper = WindowKeeper(context, closed.set)
    window = keeper.window
    try:
        with crashes.survived(), explained(request, window.pages.show_problem):
            if request == LaunchRequest():
                await window.pages.restore()
            else:
                await window.pages.carry_out(request)
        window.pages.welcome_if_empty()
        await _first_paint(window)
        window.install_features()
        await instance.listen(keeper.take)
        dropping = tasks.start(open_dropped_files(application.dropped_files, keeper), context.show_toast)
        if problem := context.settings.problem or window.shell.core.memory.problem:
            context.show_toast(problem)
        # What exists by now stays for good, and later collections need not visit it.
        gc.freeze()
        gc.enable()
        await closed.wait()
        dropping.cancel()
    finally:
        instance.stop_listening()
        await keeper.window.shut_down()


async def open_dropped_files(files: asyncio.Queue[str], keeper: WindowKeeper) -> None:
    while True:
        await keeper.take(LaunchRequest(path=await files.get(), from_desktop=True))


async def _first_paint(window: Window) -> None:
    """A window that opens minimized is never painted, so the wait has an end."""
    for _ in range(100):
        await asyncio.sleep(0.02)
        if not window.page or window.page.is_painted:
            return
