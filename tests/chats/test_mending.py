"""A driven turn is corrected from its agent's own file, and stays so in the journal."""

import json
import time

from loop_desktop.backends.acp.agents.pi import Pi
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.chats.saved.mending import Mending
from loop_desktop.conversation.messages import Role, ToolStatus
from tests import fake_agent
from tests.backends.transcripts.saved import calls, put
from tests.driving import fake_chat, in_loop, opened, said, turn
from tests.samples import PI_HEADER, jsonl, pi_entry


@in_loop
async def test_a_command_that_only_the_agents_file_has_is_added_before_the_reply(tmp_path, home):
    async with opened(AcpBackend(Pi(fake_agent.command()), tmp_path)) as chat:
        chat.queue.turns.hooks.append(Mending(chat))
        await turn(chat, "say First.")
        session = chat.conversation.info.session_id
        later = int(time.time() * 1000) + 60_000
        command = {"type": "toolCall", "id": "t", "name": "bash", "arguments": {"command": "make"}}
        saved = (
            pi_entry("assistant", [command], stopReason="toolUse", timestamp=later),
            pi_entry("toolResult", "Denied", toolCallId="t", isError=True),
            pi_entry("assistant", "Refused.", timestamp=later),
        )
        await chat.queue.turns.ended()
        put(home / f".pi/agent/sessions/p/1_{session}.jsonl", jsonl(PI_HEADER | {"id": session}, *saved))
        await turn(chat, "say Refused.")
        await chat.queue.turns.ended()
    journalled = load_journal(chat.backend.path)
    assert journalled.messages == chat.conversation.messages
    assert [(call.target, call.status) for call in calls(journalled)] == [("make", ToolStatus.ERROR)]
    assert journalled.messages[-1].parts[0].text == "Refused."


@in_loop
async def test_a_summary_that_comes_in_chunks_is_in_the_divider(tmp_path):
    def sending(kind, **fields):
        return "notify session/update " + json.dumps({"update": {"sessionUpdate": kind, **fields}})

    chunks = [sending("compaction_summary_chunk", content={"type": "text", "text": text}) for text in ("Half ", "way.")]
    begin, end = (sending("compaction_update", status=status) for status in ("in_progress", "completed"))
    async with fake_chat(tmp_path) as chat:
        await turn(chat, "\n".join([begin, *chunks, end, "say After"]))
        assert said(chat, Role.NOTICE) == ["Half way."]
