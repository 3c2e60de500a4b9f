"""The whole job, done by the installed program that `LOOP_DESKTOP_FROZEN` names, away from the checkout."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from loop_desktop.host.folders import data_folder, hook_script
from loop_desktop.terminal.screen import has_emulator
from tests import fake_agent
from tests.changes.folders import committed, state
from tests.core.clients import agent_option
from tests.cores import core_processes
from tests.end_to_end.test_real_window import display, eventually  # noqa: F401
from tests.far_host.host import far_host, is_possible
from tests.hardening.test_frozen import PROGRAM, pytestmark, run  # noqa: F401
from tests.history.terminal import Terminal

IS_FROZEN_FOR_LINUX = sys.platform == "linux" and (Path(PROGRAM).resolve().parent / "_internal").is_dir()
HELD_TURN = "really import os, time; [time.sleep(0.1) for _ in iter(lambda: os.path.exists('../go'), True)]"


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield committed(tmp_path.resolve() / "project", {"a.txt": "one\n"})
    log = data_folder() / "errors.log"
    assert not log.exists(), log.read_text("utf-8")


@contextlib.contextmanager
def window(*arguments, env=None):
    """It is killed at the end."""
    with subprocess.Popen([PROGRAM, *arguments], env=env) as process:
        try:
            yield process
        finally:
            process.kill()


def chats_that_are(wanted, *options):
    return [chat["id"] for chat in json.loads(run("status", "--json", *options)) if chat["state"] == wanted]


def changed_by(chat, *options):
    return [file["path"] for file in json.loads(run("changes", chat, "--json", *options))]


def test_a_turn_outlives_the_window_and_can_be_undone(project):
    before = state(project)
    prompt = f"write begun.txt yes\n{HELD_TURN}\nwrite a.txt two\nsay All done"
    with window(project, *agent_option(), "--prompt", prompt):
        eventually((project / "begun.txt").exists)
    (chat,) = chats_that_are("running")
    (project.parent / "go").touch()
    eventually(lambda: not chats_that_are("running"))
    assert "All done" in run("export", chat).splitlines()
    assert changed_by(chat) == ["a.txt", "begun.txt"]
    run("undo", chat)
    assert state(project) == before


@pytest.mark.skipif(not IS_FROZEN_FOR_LINUX, reason="only a package manager replaces a running program")
def test_a_turn_gets_its_checkpoint_though_an_upgrade_replaces_the_program(project, tmp_path):
    copy = shutil.copytree(Path(PROGRAM).resolve().parent, tmp_path / "old", symlinks=True) / "loop-desktop"
    prompt = f"write begun.txt yes\n{HELD_TURN}\nwrite a.txt two"
    chat = subprocess.check_output([copy, "run", project, *agent_option(), "--prompt", prompt], text=True).strip()
    eventually((project / "begun.txt").exists)
    copy.unlink()
    copy.write_bytes(b"Another version")
    (project.parent / "go").touch()
    eventually(lambda: not chats_that_are("running"))
    run("send", chat, "write b.txt new", "--wait")
    assert changed_by(chat) == ["a.txt", "b.txt", "begun.txt"]


def test_a_turn_in_the_users_terminal_can_be_undone(home, project):
    before = state(project)
    terminal = Terminal(home, project, through_shell=True)
    run("hooks", "remove")
    run("hooks", "install", "claude")
    assert Path(PROGRAM).resolve().parent.as_posix() in hook_script().read_text("utf-8")
    terminal.fire("SessionStart")
    eventually(lambda: any(data_folder().glob("checkpoints/stores/*/memory.json")))
    terminal.turn("Count", {"a.txt": "two\n"})
    eventually(lambda: changed_by(terminal.file) == ["a.txt"])
    run("undo", terminal.file)
    assert state(project) == before


@pytest.mark.skipif(not has_emulator(), reason="this system has no terminal pane")
def test_the_terminal_pane_runs_a_command(home, project, display):  # noqa: F811
    def xdotool(*words):
        return subprocess.run(["xdotool", *words], env=display, capture_output=True, text=True, check=False).stdout

    def has_shell():
        children = [child.pid for core in core_processes(home) for child in core.children()]
        return any(os.path.realpath(f"/proc/{child}/fd/0").startswith("/dev/pts/") for child in children)

    with window(project, *agent_option(), "--prompt", "Hello", env=display):
        shown = eventually(lambda: xdotool("search", "--onlyvisible", "--name", "^Hello .* Loop Desktop$")).strip()
        eventually(lambda: chats_that_are("idle"))
        xdotool("windowfocus", "--sync", shown, "sleep", "1", "key", "ctrl+grave")
        eventually(has_shell)
        xdotool("sleep", "5", "type", "echo $((6 * 7)) > typed.txt")
        xdotool("key", "Return")
        eventually(lambda: (project / "typed.txt").exists() and (project / "typed.txt").read_text())
    assert (project / "typed.txt").read_text() == "42\n"


@pytest.mark.far_host
@pytest.mark.skipif(not is_possible(), reason="needs root, sshd and the shared script that starts it")
def test_it_sets_another_machine_up_and_works_there():
    there = "--host", "far"
    with far_host() as host:
        # The program is to gather the machine's files by itself.
        (data_folder() / "bundles").unlink()
        project = committed(host.home / "project", {"a.txt": "one\n"})
        agent = "--agent", f"/usr/bin/python3 {fake_agent.__file__}"
        (chat,) = json.loads(run("run", "project", *there, *agent, "--prompt", "write a.txt two", "--wait", "--json"))
        assert changed_by(chat["id"], *there) == ["a.txt"]
        run("undo", chat["id"], *there)
        assert (project / "a.txt").read_text() == "one\n"
