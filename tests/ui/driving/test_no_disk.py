"""The thread that paints never waits for the disk, except to load the program itself or start its indexer."""

import contextlib
import os
import sys
import threading
import traceback

import pytest

from loop_desktop.core.client.core import Core
from loop_desktop.ui.changes.panel import ChangesPanel
from loop_desktop.ui.sidebar.search import Search
from tests.library.chats import save, turn
from tests.shared_data import ROOT

AUDITED = (
    "open",
    "os.listdir",
    "os.scandir",
    "os.mkdir",
    "os.rename",
    "os.remove",
    "sqlite3.connect",
)
UNAUDITED = "stat", "lstat", "fsync", "access", "readlink"
OWN_FILES = tuple(os.fspath(folder) for folder in (ROOT / "resources", ROOT / "i18n", sys.prefix, sys.base_prefix))
WINDOWS_PIPES = "\\\\.\\pipe\\"
_listeners = []
sys.addaudithook(lambda event, arguments: event in AUDITED and _listeners and _listeners[0](event, arguments[0]))


@pytest.fixture
def core_kind():
    return Core


@contextlib.contextmanager
def disk_use(monkeypatch):
    """Yield the places in the source that have reached the disk on the main thread."""
    places = set()

    def note(action, target):
        is_a_pipe = action == "open" and (isinstance(target, int) or target == os.devnull)
        is_a_pipe |= str(target).startswith(WINDOWS_PIPES)
        if threading.current_thread() is not threading.main_thread() or is_a_pipe or str(target).startswith(OWN_FILES):
            return
        ours = []
        for frame, line in traceback.walk_stack(sys._getframe(2)):
            module = frame.f_globals.get("__name__", "")
            if module.startswith(("importlib", "_frozen_importlib")) or (module.startswith("tests.") and not ours):
                return
            if module.startswith("loop_desktop."):
                ours.append(f"{module[13:]}:{line}")
        if ours:
            places.add(f"{action} in {' < '.join(ours[:4])}")

    def noting(name, real):
        return lambda target, *more, **options: note(name, target) or real(target, *more, **options)

    with monkeypatch.context() as patch:
        for name in UNAUDITED:
            patch.setattr(os, name, noting(name, getattr(os, name)))
        _listeners.append(note)
        try:
            yield places
        finally:
            _listeners.clear()


def test_the_check_notices_the_disk(user, monkeypatch):
    with disk_use(monkeypatch) as places:
        user.window.context.settings.reload()
    assert any("host.settings" in place for place in places)


def test_a_days_work_reaches_the_disk_only_from_other_threads(user, home, monkeypatch):
    saved = save(home, "a", turn("An old chat", reply="See `a.txt` and ![](b.png)"))
    with disk_use(monkeypatch) as places:
        user.window.install_features()
        user.until(lambda: "An old chat" in user.listed())
        user.finish(user.window.pages.open(saved))
        user.until(lambda: user.window.page.is_painted)
        user.keys("Ctrl+N")
        user.pick_project()
        driven = user.begin()
        user.turn("write a.txt one\nsay Wrote `a.txt`")
        user.settle()
        user.send("ask make")
        user.allow_all()
        user.type("Look at @a")
        user.until(user.suggested)
        user.keys("Esc Ctrl+D")
        user.until(lambda: user.window.findChild(ChangesPanel))
        user.keys("Ctrl+= Ctrl+K")
        user.type("old")
        user.until(lambda: user.window.findChild(Search).hits)
        user.keys("Return")
        user.until(lambda: user.chat is not driven and user.window.page.is_painted)
        user.keys("Ctrl+,")
        user.settings()
        user.keys("Esc")
        user.finish(user.window.shut_down())
    assert not places, "\n".join(sorted(places))
