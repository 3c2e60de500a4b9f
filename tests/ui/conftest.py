import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PySide6.QtCore import QEvent

from loop_desktop.host.settings import SettingsStore
from loop_desktop.ui.base.context import Context
from loop_desktop.ui.base.event_loop import EventLoop
from loop_desktop.ui.base.file_watcher import watch
from loop_desktop.ui.base.tasks import use_loop
from loop_desktop.ui.window.window import Window
from tests.cores import CoreInProcess
from tests.ui.driver import Reader, TestDesktop


@pytest.fixture
def loop(qapp, qtbot):
    """The application's asyncio loop. It advances whenever the test lets Qt process events."""
    qapp.setStyle("Fusion")
    running = EventLoop(qapp, already_running=True)
    running.set_default_executor(threads := ThreadPoolExecutor())
    running.set_exception_handler(_fail)
    use_loop(running)
    asyncio._set_running_loop(running)
    yield running
    for task in asyncio.all_tasks(running):
        task.cancel()
    qtbot.waitUntil(lambda: not asyncio.all_tasks(running), timeout=20_000)
    # Each later test's window would otherwise restyle what is left of this one.
    for widget in qapp.topLevelWidgets():
        widget.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    threads.shutdown(wait=False, cancel_futures=True)
    asyncio._set_running_loop(None)
    asyncio.set_event_loop(None)


def _fail(_, context):
    if error := context.get("exception"):
        sys.excepthook(type(error), error, error.__traceback__)


@pytest.fixture
def context(qapp):
    return Context(SettingsStore(), TestDesktop())


@pytest.fixture
def core_kind():
    """Most tests keep the driven chats in their own process, which is quicker and lets them look inside."""
    return CoreInProcess


@pytest.fixture
def window(qtbot, loop, context, core_kind):
    shown = Window(context, core_kind(context.settings, watch))
    shown.resize(1000, 700)
    with qtbot.waitActive(shown):
        shown.show()
        shown.activateWindow()
    yield shown
    shown.quitting.stops_work = True
    closing = loop.create_task(shown.shut_down())
    qtbot.waitUntil(closing.done, timeout=20_000)
    shown.hide()
    shown.deleteLater()


@pytest.fixture
def read(qtbot, window):
    """Shows messages in the window, and returns the `Reader` that drives it."""
    return lambda *messages, **options: Reader.showing(qtbot, window, messages, **options)
