"""What a second launch brings to the window that is already open."""

import os
import shlex
import subprocess
import sys

import pytest

from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.app.single_instance import SingleInstance
from tests import fake_agent
from tests.shared_data import ROOT
from tests.ui.user import posix_only

OTHER_VERSION = """
import sys
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.ui.app.single_instance import SingleInstance

SingleInstance().hand_over(LaunchRequest(version=LaunchRequest().version + 1, demo=True))
"""


@pytest.fixture
def launch(user):
    """Runs Python with these arguments beside a listening window, and returns what it complained of."""

    def run(*arguments, **variables):
        command = [sys.executable, *map(str, arguments)]
        with subprocess.Popen(command, cwd=ROOT, env=os.environ | variables, stderr=subprocess.PIPE) as process:
            try:
                user.until(lambda: process.poll() is not None)
            finally:
                process.kill()
            return process.stderr.read().decode()

    instance = SingleInstance()
    assert not instance.hand_over(LaunchRequest())
    user.finish(instance.listen(user.window.pages.carry_out))
    yield run
    instance.stop_listening()
    instance.release()


@posix_only
def test_the_agent_gets_that_launchs_environment_and_mode(user, launch):
    agent = shlex.join(["sh", "-c", 'echo "$STAGE" > stage; exec "$@"', "sh", *fake_agent.command()])
    options = "--agent", agent, "--mode", "free", "--prompt", "hello"
    assert launch("-m", "loop_desktop", user.project, *options, STAGE="second") == ""
    user.until(lambda: user.said() == ["You said: hello"])
    assert (user.project / "stage").read_text() == "second\n"
    assert user.chat.conversation.options.mode.current == "free"


def test_a_request_of_another_version_is_refused_whole(user, launch):
    assert "Another version of Loop Desktop is running" in launch("-c", OTHER_VERSION)
    assert user.window.page is None
