"""A real bridge and a second core, behind a link that fails."""

import asyncio
import json
import sys

import pytest

from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import Message, Role, Text
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.core import FIRST_PROMPT
from loop_desktop.core.client.far import link
from loop_desktop.core.client.far.link import LinkState
from loop_desktop.core.client.files import linked_files
from loop_desktop.core.messages import VERSION, ChatUpdate, Greeting
from loop_desktop.core.requests import chats, library, undo
from loop_desktop.core.state import ChatState, FileAddress
from loop_desktop.export.in_background import export_to
from loop_desktop.host import mcp_servers
from loop_desktop.host.errors import UserError
from loop_desktop.host.frames import frame_of
from loop_desktop.host.mcp_servers import McpServer
from loop_desktop.remote.shell import HostShell
from tests.backends.transcripts import saved
from tests.core.clients import agent_option, client, contents, new_chat, prompts_in, run, turn
from tests.driving import in_loop, received, said, until
from tests.machines import posix_only
from tests.media_files import picture

pytestmark = posix_only


def traffic_of(far):
    updates = []
    far.link.received.connect(lambda message: isinstance(message, ChatUpdate) and updates.append(message))
    return updates


@in_loop
async def test_a_turn_and_an_approval_outlast_the_link_and_prompts_wait_for_it(box):
    async with client() as core:
        far = core.on(box.name)
        chat = await new_chat(far, box.project, "--log", box.log)
        await turn(chat, "say The first reply")
        steps = (
            "say Begun\nreally while not Path('go').exists(): __import__('time').sleep(0.01)\nask make\nwrite a.txt 1"
        )
        await chat.send_prompt(Prompt(steps))
        await until(lambda: "Begun" in said(chat))
        box.cut()
        await until(lambda: far.link.cause == "No route to host")
        assert chat.is_offline
        assert far.link.offline_since
        with pytest.raises(UserError, match="build box is offline"):
            await chats.stop(chat)
        for text in ("say One", "say Taken back", "say Two"):
            await chat.send_prompt(Prompt(text))
        assert await far.outbox.take_back(chat.held_prompts[1].id) == Prompt("say Taken back")
        (box.project / "go").touch()
        updates = traffic_of(far)
        box.mend()
        (approval,) = await until(lambda: chat.conversation.approvals)
        await until(lambda: len(chat.queue.prompts) == 2 and not chat.held_prompts)
        assert not any(update.is_snapshot for update in updates)
        assert b"The first reply" not in frame_of([update.records for update in updates])
        await chats.approve(chat, approval, "allow_once")
        await until(lambda: "Two" in said(chat) and not chat.state.is_working)
        assert prompts_in(box.log) == ["say The first reply", steps, "say One", "say Two"]
        plan = await undo.plan_undo(chat, [await undo.latest_undoable(chat)], "")
        await undo.carry_out(chat, plan.token, {"a.txt"})
        assert not (box.project / "a.txt").exists()
        assert len(box.cores) == 1


@in_loop
async def test_a_prompt_whose_answer_was_lost_is_not_doubled_by_a_new_core_and_a_new_window(box, monkeypatch):
    async with client() as core:
        far = core.on(box.name)
        chat = await new_chat(far, box.project, "--log", box.log)
        with monkeypatch.context() as deaf:
            deaf.setattr(far.link, "_receive", lambda _: None)
            sending = asyncio.ensure_future(chat.send_prompt(Prompt("once")))
            await until(lambda: prompts_in(box.log) and (box.home / "loop-desktop/core/receipts-1").stat().st_size)
            box.cut()
            assert await sending
        with pytest.raises(UserError, match="already been sent"):
            await far.outbox.take_back(chat.held_prompts[0].id)
        await chat.send_prompt(Prompt("next"))
    await asyncio.to_thread(box.end_core)
    box.mend()
    async with client() as core:
        far = core.on(box.name)
        (chat,) = await until(lambda: far.chats)
        await until(lambda: "You said: next" in said(chat) and not far.outbox.count)
        assert said(chat, Role.USER) == prompts_in(box.log) == ["once", "next"]


@pytest.mark.far_host
@in_loop
async def test_a_frozen_link_is_given_up_and_a_new_core_sends_only_the_last_round(box, monkeypatch):
    monkeypatch.setattr(link, "HEARTBEAT_SECONDS", 0.1)
    monkeypatch.setattr(link, "SILENCE_SECONDS", 0.7)
    entries = (saved.pi_entry(("user", "assistant")[n % 2], f"Message {n} " + "word " * 2000) for n in range(20))
    chat_file = saved.put(box.home / "chat.jsonl", saved.jsonl(saved.PI_HEADER, *entries))
    async with client() as core:
        far = core.on(box.name)
        chat = await far.open(FileAddress(str(chat_file)))
        chat.set_shown(True)
        assert chat.conversation.has_earlier
        await chat.load_all()
        before = contents(chat)
        box.before.write_text("exit 255")
        box.bridge().suspend()
        await until(lambda: chat.is_offline)
        assert far.link.cause == "It does not answer."
        await asyncio.to_thread(box.end_core)
        updates = traffic_of(far)
        box.mend()
        await until(lambda: updates and not chat.is_offline)
        assert contents(chat) == before
        assert b"Message 18" in frame_of(updates)
        assert b"Message 17" not in frame_of(updates)


@pytest.mark.far_host
@in_loop
async def test_the_hosts_chats_are_listed_live_and_offline_and_it_gets_no_secret_unasked(box, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-of-this-computer-0123456789")
    mcp_servers.put_server(McpServer("notes", "stdio", ("true",), values={"TOKEN": "of-this-computer"}), "")
    sessions = box.home / ".pi/agent/sessions/one"
    saved.put(sessions / "first.jsonl", saved.pi("Why is the queue slow?", "A lock."))
    async with client() as core:
        await core.machines.reload()
        far = core.on(box.name)
        (item,) = await until(core.listed)
        assert (item.title, item.entry.machine) == ("Why is the queue slow?", box.name)
        (hit,) = await library.search(far, "lock", library.SearchScope(), counted=False)
        assert hit.entry.id == item.entry.id
        async with client() as other:
            mine, theirs = [await each.directory.open(item.entry) for each in (core, other)]
            await other.close_chat(theirs)
        with pytest.raises(UserError, match=r"library\.set_folders"):
            await library.set_folders(far, 7)
        await chats.look_at_folder(mine)
        assert mine.is_attached

        chat = await new_chat(far, box.project, "--log", box.log)
        await turn(chat, "really Path('env').write_text(repr(os.environ))")
        assert "ON_BOX" in (box.project / "env").read_text()
        assert "of-this-computer" not in (box.project / "env").read_text() + box.log.read_text()
        await core.machines.share_secrets(box.name, True)
        await turn(await new_chat(far, box.home, "--log", box.log), "hello")
        assert received(box.log, "session/new")[-1]["params"]["mcpServers"][0]["name"] == "notes"
        stored = (path for path in (box.home / "loop-desktop").rglob("*") if path.is_file())
        assert not any(b"of-this-computer" in path.read_bytes() for path in stored)
        await until(lambda: len(far.directory.listing.saved) == 3)
    box.cut()
    async with client() as core:
        await core.machines.reload()
        await until(lambda: len(core.listed()) == 3)
        with pytest.raises(UserError, match=r"offline\. No route to host"):
            await core.directory.open(item.entry)


@pytest.mark.far_host
@in_loop
async def test_a_forwarded_port_carries_both_ways_until_it_is_stopped(box):
    async def shout(reader, writer):
        writer.write((await reader.read()).upper())
        writer.close()

    async with client() as core, await asyncio.start_server(shout, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        forwards = core.on(box.name).forwards
        forward = await forwards.start(port)
        # Here the machine's own server has taken the number.
        assert (forward.host, forward.port != port) == ("127.0.0.1", True)
        assert [each.getsockname()[0] for each in forward.server.sockets] == ["127.0.0.1"]
        reader, writer = await asyncio.open_connection(forward.host, forward.port)
        writer.write(b"abc" * 1_000_000)
        writer.write_eof()
        assert await reader.read() == b"ABC" * 1_000_000
        writer.close()
        forwards.stop(port)
        with pytest.raises(ConnectionRefusedError):
            await asyncio.open_connection(forward.host, forward.port)


GREETING = frame_of(Greeting(VERSION, "one"))


@pytest.mark.parametrize(
    "garbage",
    [
        b"\xff" * 9,
        GREETING + b"\xff" * 9,
        GREETING + frame_of({"type": "call"}),
        GREETING + frame_of({"type": "taken"}),
    ],
    ids=["for a greeting", "too long", "a request", "a receipt for nothing"],
)
@in_loop
async def test_a_host_that_sends_garbage_is_dropped_and_said_to(box, garbage):
    (python,) = box.root.glob("*/bin/python")
    python.unlink()
    (box.home / "garbage").write_bytes(garbage)
    python.write_text("#!/bin/sh\ncat garbage; exec cat >/dev/null")
    python.chmod(0o755)
    async with client() as core:
        with pytest.raises(UserError, match="does not understand"):
            await library.folders(core.on(box.name))
        assert core.on(box.name).link.state is LinkState.RECONNECTING


@pytest.mark.far_host
def test_subcommands_run_on_the_host_past_a_profile_that_prints_and_changes_shell(box, tmp_path):
    box.before.write_text("echo Welcome; printf 'no line break'; echo Warning >&2; set -- bash")
    host = "--host", box.name
    prompt = 'write a.txt it\'s "1" $HOME\nsay Done'
    done = run("run", f"./{box.project.name}", *agent_option(), "--prompt", prompt, "--wait", *host)
    assert (done.returncode, done.stdout, done.stderr) == (0, "Done\n", "")
    assert (box.project / "a.txt").read_text() == 'it\'s "1" $HOME'
    (listed,) = json.loads(run(f"--host={box.name}", "list", "--json").stdout)
    assert run("export", listed["id"], "-o", tmp_path / "chat.md", *host).returncode == 0
    assert "Done" in (tmp_path / "chat.md").read_text()
    refused = run("undo", "nothing", *host)
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    box.cut()
    assert run("list", *host).stderr == "loop-desktop: build box: No route to host\n"


@in_loop
async def test_a_host_can_reach_neither_a_file_a_draft_nor_an_address_of_this_computer(box, tmp_path):
    picture(own := tmp_path / "own.png")
    async with client() as core:
        await core.first_prompt.keep_as(FIRST_PROMPT)
        core.first_prompt.set(Prompt("Private"))
        await core.first_prompt.flush()
        box.before.write_text("exit 255")
        far = core.on(box.name)
        reply = Put(Message("a", Role.ASSISTANT, (Text(f"![It]({own})"),)))
        state = ChatState(draft_id=FIRST_PROMPT, files_url="http://127.0.0.1:1/PATH")
        far.link.received.emit(ChatUpdate("made up", (reply,), is_snapshot=True, state=state))
        chat = await far.opened("made up")
        assert (chat.draft, chat.state.files_url) == (Prompt(), "")
        await export_to(tmp_path / "a.html", chat.conversation, [], files=linked_files(chat, chat.conversation))
    assert "data:image" not in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize("steps", range(1, 5))
@in_loop
async def test_quitting_is_heard_though_an_attempt_to_connect_is_just_ending(steps):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    shell = HostShell(await asyncio.create_subprocess_exec(sys.executable, "-S", "-c", "", **pipes), len)
    await shell.process.wait()

    async def close_and_try_again():
        await shell.close()
        await asyncio.sleep(1)

    keeping = asyncio.ensure_future(close_and_try_again())
    for _ in range(steps):
        await asyncio.sleep(0)
    keeping.cancel()
    await asyncio.wait([keeping])
    assert keeping.cancelled()
