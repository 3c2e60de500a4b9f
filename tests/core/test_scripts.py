"""`run`, `send`, `status` and `stop`, each in a process of its own."""

import json
import os
import shlex
import sys
import tomllib

import psutil
import pytest

from loop_desktop.core.requests import chats
from tests.core.clients import agent_option, client, prompts_in, run, run_apart
from tests.cores import core_processes, end_cores
from tests.driving import in_loop, received, said, until
from tests.shared_data import ROOT


def states():
    return {chat["id"]: chat["state"] for chat in json.loads(run("status", "--json").stdout)}


def test_status_and_stop_start_no_core(home):
    assert (run("status").stdout, run("stop", "--all").returncode) == ("", 0)
    assert states() == {}
    assert core_processes(home) == []


def test_a_chat_is_begun_and_goes_on_even_after_its_core_has_ended(home, project, log):
    first = run("run", project, *agent_option("--log", log), "--prompt", "hello", "--wait")
    assert (first.returncode, first.stdout) == (0, "You said: hello\n")
    ((chat, state),) = states().items()
    assert state == "idle"
    assert run("send", chat, "again", "--wait").stdout == "You said: again\n"
    assert len(received(log, "initialize")) == 1
    end_cores(home)
    assert run("send", chat, "say Still here", "--wait").stdout == "Still here\n"
    assert prompts_in(log) == ["hello", "again", "say Still here"]
    assert "Still here" in run("export", chat).stdout


def test_a_turn_goes_on_after_its_script_until_it_is_stopped(project):
    chat = run("run", project, *agent_option(), "--prompt", "wait").stdout.strip()
    assert states() == {chat: "running"}
    assert run("status").stdout.split("\t")[:2] == [chat, "running"]
    assert run("stop", chat).returncode == 0
    assert states() == {chat: "idle"}


def test_a_failed_turn_says_why(project):
    done = run("run", project, *agent_option(), "--prompt", "fail The model is gone", "--wait")
    assert done.returncode == 1
    assert "The model is gone" in done.stderr
    assert list(states().values()) == ["failed"]


@in_loop
async def test_a_script_approves_nothing_and_a_window_can(project):
    done = await run_apart("run", project, *agent_option(), "--prompt", "ask rm -rf build", "--wait")
    assert (done.returncode, done.stdout) == (3, "")
    assert "is waiting for you" in done.stderr
    async with client() as core:
        (chat,) = core.chats
        (approval,) = chat.conversation.approvals
        await chats.approve(chat, approval, "allow_once")
        await until(lambda: said(chat) == ["Allowed."])


def test_a_script_trusts_no_folder(project):
    (project / ".claude").mkdir()
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}
    (project / ".claude" / "settings.json").write_text(json.dumps({"hooks": hooks}))
    done = run("run", project, *agent_option(), "--prompt", "hello", "--wait")
    assert done.returncode == 1
    assert "loop-desktop trust" in done.stderr


def test_each_chat_has_the_environment_of_the_script_that_began_it_which_is_not_stored(home, tmp_path, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/sh")
    prompt = "really Path('seen').write_text(os.environ.get('FLAVOUR', 'none'))"
    flavours = {"first": "a-secret-mango", "second": "a-secret-lime", "third": None}
    for name, flavour in flavours.items():
        (tmp_path / name).mkdir()
        environment = os.environ | ({"FLAVOUR": flavour} if flavour else {})
        assert (
            run("run", tmp_path / name, *agent_option(), "--prompt", prompt, "--wait", env=environment).returncode == 0
        )
        assert (tmp_path / name / "seen").read_text() == (flavour or "none")
    assert len(core_processes(home)) == 1
    stored = [file for file in (home / "loop-desktop").rglob("*") if file.is_file()]
    assert [file for file in stored if b"a-secret-" in file.read_bytes() and "checkpoints" not in file.parts] == []


@pytest.mark.skipif(sys.platform != "linux", reason="reads a process's memory map")
def test_the_core_loads_no_qt_and_listens_on_no_port(home, project):
    run("run", project, *agent_option(), "--prompt", "write a.txt one", "--wait")
    (core,) = core_processes(home)
    assert [mapped.path for mapped in core.memory_maps() if "PySide6" in mapped.path] == []
    assert core.net_connections("inet") == []


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for systemd's program")
@in_loop
async def test_idle_sleep_is_held_off_during_a_turn_alone(tmp_path, project, monkeypatch):
    holder = tmp_path / "holder"
    (programs := tmp_path / "bin").mkdir()
    (programs / "systemd-inhibit").write_text(f'#!/bin/sh\necho $$ "$1" > {shlex.quote(str(holder))}\nexec cat\n')
    (programs / "systemd-inhibit").chmod(0o755)
    monkeypatch.setenv("PATH", str(programs), prepend=os.pathsep)
    await run_apart("run", project, *agent_option(), "--prompt", "wait")
    pid, what = await until(lambda: holder.exists() and holder.read_text().split())
    assert what == "--what=idle"
    assert psutil.pid_exists(int(pid))
    await run_apart("stop", "--all")
    await until(lambda: not psutil.pid_exists(int(pid)))


def test_the_core_installs_with_everything_but_what_the_window_needs():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    window_only = "PySide6", "qasync", "lucide", "mathra", "merman", "resvg", "uv"
    needed = [name for name in settings["project"]["dependencies"] if not name.startswith(window_only)]
    assert settings["dependency-groups"]["core"] == needed


def test_a_script_can_send_to_a_chat_too_large_to_stay_open(project):
    chat = run("run", project, *agent_option(), "--prompt", "print 26000 1", "--wait", "--json").stdout
    other = run("run", project, *agent_option(), "--prompt", "hello", "--wait", "--json").stdout
    assert list(states()) == [json.loads(other)[0]["id"]]
    assert run("send", json.loads(chat)[0]["id"], "again", "--wait").stdout == "You said: again\n"


def test_without_qt_the_window_says_what_is_missing(tmp_path):
    (tmp_path / "PySide6.py").write_text("raise ModuleNotFoundError(name='PySide6')")
    done = run("--demo", env=os.environ | {"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, "This needs Qt" in done.stderr) == (1, True)
