"""Starting and ending the program that has a window."""

import asyncio
import gc
import os
import signal
import sys
from functools import partial

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication
from qasync import QEventLoop

from loop_desktop.chats.request import Request
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import bundled
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.context import Context
from loop_desktop.ui.crashes import Crashes
from loop_desktop.ui.desktop import Desktop
from loop_desktop.ui.instance import Instance
from loop_desktop.ui.translations import use_language
from loop_desktop.ui.window import NAME, Window


def run(request: Request) -> int:
    """Show the window until it is closed. A path that cannot be opened raises `UserError`."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        # Qt would abort.
        raise UserError(tr("There is no display to open a window on. The subcommands, such as export, need none."))
    application = QApplication(["loop-desktop"])
    # On Linux, Qt puts this name in the D-Bus path of the badge, where a space is not allowed.
    application.setApplicationName(NAME.replace(" ", "") if sys.platform == "linux" else NAME)
    application.setDesktopFileName("loop-desktop")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(bundled("resources") / "icon.svg")))
    application.setQuitOnLastWindowClosed(False)
    # Python's own handler would wait for the next event, and an idle window has none.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    instance = Instance()
    if instance.hand_over(request):
        return 0
    try:
        with QEventLoop(application) as loop:
            asyncio.set_event_loop(loop)
            loop.run_until_complete(_serve(application, instance, request))
    finally:
        instance.release()
    return 0


async def _serve(application: QApplication, instance: Instance, request: Request) -> None:
    closed = asyncio.Event()
    application.lastWindowClosed.connect(closed.set)
    context = Context(SettingsStore(), Desktop())
    use_language(context.settings.current.language)
    window = Window(context)
    Crashes(window, context.said.emit)
    window.restore_layout()
    window.show()
    try:
        await (window.switcher.restore() if request == Request() else window.switcher.carry_out(request))
        await _first_paint(window)
        window.complete()
        instance.listen(partial(_take_request, window))
        if problem := context.settings.problem or window.switcher.marks.problem:
            context.said.emit(problem)
        # What exists by now stays for good, and later collections need not visit it.
        gc.freeze()
        await closed.wait()
    finally:
        instance.stop_listening()
        await window.shut_down()


async def _first_paint(window: Window) -> None:
    """A window that opens minimized is never painted, so the wait has an end."""
    for _ in range(100):
        await asyncio.sleep(0.02)
        if not window.page or window.page.is_painted:
            return


async def _take_request(window: Window, request: Request) -> None:
    from loop_desktop.ui.notifier import bring_forward

    await window.switcher.carry_out(request)
    bring_forward(window)
