"""When the core starts and ends: killed, silent, outdated or no longer needed."""

import asyncio
import json
import os
import shlex
import subprocess
import sys

import psutil
import pytest

from loop_desktop.conversation.messages import Role
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client import socket_link
from loop_desktop.core.requests import chats
from loop_desktop.core.server.continuing import continuing_file
from loop_desktop.core.state import NewChatAddress
from loop_desktop.host import local_socket
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.folders import core_folder, make_data_folder
from tests import fake_agent
from tests.core.clients import agent_option, client, new_chat, program, prompts_in, run_apart, turn
from tests.cores import core_processes
from tests.driving import in_loop, received, said, until
from tests.shared_data import ROOT


async def started_core(change):
    """Start a core whose modules have been changed by a line of code, and return once it listens."""
    make_data_folder()
    code = f"from loop_desktop import cli; from loop_desktop.core.server import process; {change}; cli.main(['serve'])"
    core = subprocess.Popen([sys.executable, "-c", code, "serve"])
    await until((core_folder() / "started").exists)
    return core


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@in_loop
async def test_clients_that_start_together_share_one_core(home, project):
    done = await asyncio.gather(*(run_apart("run", project, *agent_option(), "--prompt", "wait") for _ in range(3)))
    assert [each.returncode for each in done] == [0] * 3
    assert len(json.loads((await run_apart("status", "--json")).stdout)) == 3
    await until(lambda: len(core_processes(home)) == 1)
    assert subprocess.run(program("serve"), timeout=60, check=False).returncode == 0


@in_loop
async def test_the_core_stays_for_a_turn_and_leaves_when_it_has_nothing_to_do(project, log):
    core = await started_core("process.LINGER_SECONDS = 1")
    async with client() as first:
        chat = await new_chat(first, project, "--log", log)
        await chat.send_prompt(Prompt("sleep 2500\nsay Done"))
        await chat.send_prompt(Prompt("say Also done"))
    await until(lambda: core.poll() is not None)
    assert core.returncode == 0
    assert not psutil.pid_exists(received(log, "initialize")[0]["pid"])
    assert "Also done" in (await run_apart("export", chat.id)).stdout
    assert len(prompts_in(log)) == 2


@in_loop
async def test_a_killed_core_takes_its_agents_along_and_the_chat_can_be_retried(home, tmp_path, project, log):
    async with client() as core:
        chat = await new_chat(core, project, "--log", log, "--once", tmp_path / "once")
        await turn(chat, "say First")
        await chat.send_prompt(Prompt("say Begun\nsilence\nsay Finished"))
        await chat.send_prompt(Prompt("say Queued"))
        await until(lambda: "Begun" in said(chat) and (tmp_path / "once").exists())
        (process,) = core_processes(home)
        children = process.children(recursive=True)
        assert received(log, "initialize")[0]["pid"] in [child.pid for child in children]
        process.kill()
        await until(lambda: chat.conversation.problem.can_retry and all(map(has_ended, children)))
        assert "background process has ended" in chat.conversation.problem.text
        assert not chat.conversation.running
        await chats.retry(chat)
        await until(lambda: any("Finished" in text for text in said(chat)))
        await until(lambda: not chat.state.is_working)
        assert said(chat)[0] == "First"
        waiting = [queued.prompt.text for queued in chat.queue.prompts]
        assert (prompts_in(log) + waiting).count("say Queued") == 1


@pytest.mark.skipif(sys.platform == "win32", reason="stops a process with a signal")
@in_loop
async def test_a_silent_core_is_called_silent_and_left_alone(home, project, log, monkeypatch):
    async with client() as core:
        chat = await new_chat(core, project, "--log", log)
        await turn(chat, "hello")
        monkeypatch.setattr(socket_link, "ANSWER_SECONDS", 0.1)
        (process,) = core_processes(home)
        process.suspend()
        sending = asyncio.ensure_future(chat.send_prompt(Prompt("while frozen")))
        await until(lambda: "not answering" in chat.sending_problem)
        with pytest.raises(UserError, match="not answering"):
            async with client():
                pass
        process.resume()
        assert await sending
        await until(lambda: len(said(chat)) == 2 and not chat.sending_problem)
        assert core_processes(home) == [process]
    assert prompts_in(log) == ["hello", "while frozen"]


@in_loop
async def test_an_idle_core_of_another_version_is_replaced(project):
    old = await started_core("process.VERSION = '0.0/0'")
    async with client() as core:
        chat = await new_chat(core, project)
        await turn(chat, "hello")
        assert said(chat) == ["You said: hello"]
        await until(lambda: old.poll() == 0)


@in_loop
async def test_a_client_that_was_upgraded_while_it_ran_says_to_start_it_again(project, monkeypatch):
    monkeypatch.setattr(socket_link, "VERSION", "0.0/0")
    async with client() as core:
        with pytest.raises(UserError, match="Quit, and start it again"):
            await new_chat(core, project)


@pytest.mark.parametrize("is_stopped", [False, True], ids=["it finishes", "it is stopped"])
@in_loop
async def test_a_busy_core_of_another_version_goes_on_until_it_is_done_or_stopped(project, monkeypatch, is_stopped):
    old = await started_core("process.VERSION = '0.0/0'")
    steps = "really while not Path('go').exists(): __import__('time').sleep(0.01)\nsay Finished"
    with monkeypatch.context() as older:
        older.setattr(socket_link, "VERSION", "0.0/0")
        async with client() as core:
            busy = await new_chat(core, project)
            await busy.send_prompt(Prompt(steps))
    refused = await run_apart("run", project, *agent_option(), "--prompt", "hello")
    assert "Another version of Loop Desktop is still working in 1 chat" in refused.stderr
    assert old.poll() is None
    if is_stopped:
        assert (await run_apart("stop", "--all")).returncode == 0
    else:
        (project / "go").touch()
    await until(lambda: old.poll() == 0)
    async with client() as core:
        chat = await core.open(busy.state.address)
        assert said(chat, Role.USER) == [steps]
        assert ("Finished" in said(chat)) is not is_stopped


def limited_until(moment):
    limit = {"status": "rejected", "resetsAt": moment // 1000, "rateLimitType": "five_hour"}
    update = {"sessionUpdate": "usage_update", "used": 1, "size": 10, "_meta": {"_claude/rateLimit": limit}}
    return f"raw {json.dumps(update)}\nfail You've hit your usage limit"


@pytest.fixture
def claude(tmp_path, log, monkeypatch):
    """Put the scripted agent in the place of Claude Code's adapter."""
    (adapter := tmp_path / "bin" / "claude-agent-acp").parent.mkdir()
    adapter.write_text(f"#!/bin/sh\nexec {shlex.join(fake_agent.command('--log', log))}\n")
    adapter.chmod(0o755)
    monkeypatch.setenv("PATH", str(adapter.parent), prepend=os.pathsep)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("is_cancelled", [False, True])
@in_loop
async def test_a_chat_continues_when_its_limit_resets_with_no_window(project, log, claude, is_cancelled):
    core = await started_core(
        "from loop_desktop.chats.prompts import limit_wait; limit_wait.LEEWAY_MS = 0; process.LINGER_SECONDS = 3"
    )
    async with client() as first:
        chat = await first.open(NewChatAddress(("claude",), str(project)), mode="ask")
        await turn(chat, "hello")
        await turn(chat, limited_until(now_ms() + 5000))
        await chats.continue_after_limit(chat)
        assert chat.state.continues_at == chat.conversation.usage.limits[0].resets
        resets = chat.state.continues_at
        if is_cancelled:
            await chats.cancel_continuing(chat)
            assert chat.state.continues_at is None
    await until(lambda: core.poll() is not None)
    later = received(log, "session/prompt")[2:]
    assert [message["at"] * 1000 >= resets for message in later] == ([] if is_cancelled else [True])
    with pytest.raises(ConnectionRefusedError):
        await local_socket.connect(core_folder())


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("has_window", [True, False])
@in_loop
async def test_a_chat_continues_when_its_limit_resets_though_the_core_has_ended(project, log, claude, has_window):
    core = await started_core("pass")
    async with client() as first:
        chat = await first.open(NewChatAddress(("claude",), str(project)), mode="ask")
        await turn(chat, limited_until(now_ms() + 8000))
        await chats.continue_after_limit(chat)
        assert json.loads((await run_apart("status", "--json")).stdout)[0]["state"] == "scheduled"
        await until(continuing_file().exists)
        if has_window:
            core.kill()
            await until(lambda: len(prompts_in(log)) == 2 and chat.is_attached, 40)
    core.terminate()
    await until(lambda: core.poll() is not None)
    async with client() as second:
        second.keep_joining()
        await until(lambda: len(prompts_in(log)) == 2 and not continuing_file().exists(), 40)
    assert prompts_in(log)[1:] == ["Continue where you left off."]


@in_loop
async def test_the_first_versions_waits_are_taken_up(project, log):
    core = await started_core("pass")
    async with client() as first:
        chat = await new_chat(first, project, "--log", log)
        await turn(chat, "fail You've hit your usage limit")
    await until(lambda: core.poll() is not None, 40)
    sample = (ROOT / "tests/hardening/stored/continuing-1.json").read_text()
    continuing_file().write_text(sample.replace("0a1b2c3d-4e5f60718293", chat.id))
    async with client() as second:
        second.keep_joining()
        await until(lambda: prompts_in(log)[1:] == ["Continue where you left off."], 40)
