"""Cores for tests: one whose driven chats are in this process too, and the ending of real ones."""

import contextlib
import os
from functools import cached_property, partial

import psutil
import pytest

from loop_desktop.backends.interface import Backend
from loop_desktop.chats.services import Services
from loop_desktop.core.client.core import Core
from loop_desktop.core.client.link import InProcessLink
from loop_desktop.core.server.machine import Machine


class SilentBackend(Backend):
    async def open(self, emit):
        pass

    async def close(self):
        pass


class CoreInProcess(Core):
    """Every message is copied as a socket would, and a test can look at both sides."""

    def __init__(self, settings, watch):
        super().__init__(settings, watch, copies=True)
        self._settings = settings

    @cached_property
    def driving(self):
        link = InProcessLink(Machine(Services(self._settings, self._watch), is_in_window=False), copies=True)
        link.received.connect(partial(self._receive, link))
        return link

    def _driver(self):
        return self.driving


looks_inside = pytest.mark.parametrize("core_kind", [CoreInProcess], ids=["in process"])


def served(chat):
    """Return the `Chat` behind a replica whose core is in this process."""
    return chat.link.machine.served[chat.handle].chat


async def open_backend(core, backend):
    link = core._here
    return await core.opened(await link._session.follow(await link.machine.services.chats.add(backend)))


def core_processes(home):
    """Return the cores that serve a scratch home folder. Only a test can have started one."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):
            is_core = process.cmdline()[-1:] == ["serve"] and process.status() != psutil.STATUS_ZOMBIE
            if is_core and process.environ().get("LOOP_DESKTOP_HOME", "").startswith(os.fspath(home) + os.sep):
                found.append(process)
    # A child looks like its parent until it has started its own program.
    return [process for process in found if not is_child_of_one(process, found)]


def is_child_of_one(process, parents):
    with contextlib.suppress(psutil.Error):
        return process.parent() in parents
    return True


def end_cores(home):
    for process in core_processes(home):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.resume()
            process.terminate()
            try:
                process.wait(20)
            finally:
                process.kill()
