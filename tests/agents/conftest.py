"""A test that takes `agent` runs once for each real agent, or for those that `@works(ROW)` finds in the manual."""

import os
import sys

import pytest

from loop_desktop.core.client.core import Core
from tests.agents.setups import SETUPS
from tests.agents.story import Story
from tests.far_host.host import gather_beforehand
from tests.ui.conftest import context, loop, window
from tests.ui.user import terminal, user

__all__ = ["context", "loop", "terminal", "user", "window"]

if sys.platform == "linux":
    from tests.agents import sandbox
else:
    collect_ignore_glob = ["test_*.py"]


def pytest_pyfunc_call(pyfuncitem):
    if pyfuncitem.get_closest_marker("agents") and not sandbox.INSIDE:
        if is_far := bool(pyfuncitem.get_closest_marker("far_host")):
            gather_beforehand()
        sandbox.run_isolated(pyfuncitem.nodeid, as_root=is_far)
        return True
    return None


@pytest.fixture
def core_kind():
    return Core


@pytest.fixture
def story():
    told = Story()
    with told.model:
        yield told
        for role, text in told.requests[-1].messages if told.requests else ():
            print(f"{role}: {text[-300:]!r}")


@pytest.fixture
def set_up(home, user, story, monkeypatch):
    def set_up(kind):
        setup = kind(home, user.project, story.model)
        if sandbox.INSIDE:
            sandbox.require_isolation()
            monkeypatch.setenv("PATH", os.pathsep.join(map(str, sandbox.program_folders(setup))), prepend=os.pathsep)
            for name, value in (setup.environment() | {"npm_config_offline": "true"}).items():
                monkeypatch.setenv(name, value)
            sandbox.write_files(setup, home)
        return setup

    return set_up


@pytest.fixture(params=SETUPS, ids=lambda setup: setup.key())
def agent(request, user, set_up):
    yield set_up(request.param)
    if user.window.page:
        print(user.seen(), user.chat.conversation.problem, user.dock and user.dock.error.text(), sep="\n")
