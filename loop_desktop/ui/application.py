"""Starting and ending the program that has a window."""

import asyncio
import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication
from qasync import QEventLoop

from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import bundled
from loop_desktop.host.language import tr
from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.context import Context
from loop_desktop.ui.desktop import Desktop
from loop_desktop.ui.translations import load_translations
from loop_desktop.ui.window import NAME, Window


def run(path: Path | None) -> int:
    """Show the window until it is closed. A path that cannot be opened raises `UserError`."""
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        # Qt would abort.
        raise UserError(tr("There is no display to open a window on. The subcommands, such as export, need none."))
    application = QApplication(["loop-desktop"])
    application.setApplicationName(NAME)
    application.setDesktopFileName("loop-desktop")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(bundled("resources") / "icon.svg")))
    application.setQuitOnLastWindowClosed(False)
    load_translations(application)
    # Python's own handler would wait for the next event, and an idle window has none.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with QEventLoop(application) as loop:
        asyncio.set_event_loop(loop)
        loop.run_until_complete(_serve(application, path))
    return 0


async def _serve(application: QApplication, path: Path | None) -> None:
    closed = asyncio.Event()
    application.lastWindowClosed.connect(closed.set)
    context = Context(SettingsStore(), Desktop())
    window = Window(context)
    window.show()
    try:
        if path:
            await window.open(path)
        if context.settings.problem:
            context.said.emit(context.settings.problem)
        # What exists by now stays for good, and later collections need not visit it.
        gc.freeze()
        await closed.wait()
    finally:
        await window.shut_down()
