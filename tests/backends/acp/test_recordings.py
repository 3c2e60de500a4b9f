import sys

import pytest

from loop_desktop.backends.acp.agents.agent import Launch
from loop_desktop.backends.acp.agents.presets import agent_named
from loop_desktop.backends.acp.backend import AcpBackend
from loop_desktop.backends.acp.journal import load_journal
from loop_desktop.conversation.messages import UNFINISHED, Ending, Notice, ToolStatus
from loop_desktop.conversation.state import Prompt
from tests.backends.acp import recorded_agent
from tests.driving import calls, in_loop, opened, said, until
from tests.shared_data import shared

AGENTS = "opencode", "claude", "codex", "gemini", "pi"
NAMES = [f"{agent}-{scenario}" for agent in AGENTS for scenario in ("turn", "load", "cancel", "config", "multi")]


def spoken(request, during):
    params = (record["msg"].get("params") or {} for record in during)
    updates = (p.get("update", {}) for p in params if p.get("sessionId") == request["params"]["sessionId"])
    chunks = (update["content"]["text"] for update in updates if update.get("sessionUpdate") == "agent_message_chunk")
    return "".join(text for text in chunks if not text.startswith(("Warning: ", '{"type": "error"')))


@pytest.mark.parametrize("name", [*NAMES, "claude-rich", "codex-rich"])
@in_loop
async def test_a_recording_is_shown_as_it_was_said(name, tmp_path):
    path, (preset, scenario) = shared(f"acp/{name}.jsonl"), name.split("-")
    agent = type(agent_named(preset))([sys.executable])

    async def launch():
        return Launch([sys.executable, "-S", recorded_agent.__file__, str(path)], {})

    async def attend(turn):
        """A recording has no port to ask."""

    agent.launch, agent.attend = launch, attend
    # A recording cannot be restarted in the middle.
    agent.commands_survive_cancel = False
    turns = list(recorded_agent.exchanges(path, "session/prompt"))
    backend = AcpBackend(agent, tmp_path, session_id=turns[0][0]["params"]["sessionId"] if scenario == "load" else "")
    async with opened(backend) as chat:
        conversation, expected = chat.conversation, ""
        for request, during in turns:
            text = request["params"]["prompt"][0]["text"]
            if text == "/compact" and agent.compacts:
                await backend.compact()
                assert conversation.messages[-1].notice is Notice.COMPACTION
                continue
            await backend.prompt(Prompt(text))
            while (
                await until(lambda: chat.conversation.is_waiting or not conversation.running)
                and chat.conversation.is_waiting
            ):
                approval = next(iter(conversation.approvals.values()))
                assert approval.call.target or "todo" in approval.call.name
                await chat.backend.approve(approval.id, approval.answers[0].id)
            # An error that the agent also sends as text is shown once, as the error.
            if spoken(request, during) not in conversation.messages[-1].error:
                expected += spoken(request, during)
            assert (conversation.messages[-1].ending is Ending.FAILED) == ("#error" in text) or scenario == "config"
        assert "".join(said(chat)) == expected
        # Windows shows no processes, so there a command that the turn left open counts as a job.
        running = [call.target for call in calls(chat) if call.status in UNFINISHED]
        assert running == [job.title for job in chat.jobs if sys.platform == "win32"]
        assert "model" in [option.category for option in conversation.options.options]
        if scenario in ("turn", "rich"):
            (boom,) = [call for call in calls(chat) if call.target == "echo boom >&2; exit 3"]
            assert "boom" in boom.result.text
            # Gemini CLI reports no exit code.
            assert (boom.status, boom.result.exit_code) == (ToolStatus.ERROR, 3) or preset == "gemini"
            assert [call.kind for call in calls(chat) if call.changes] == ["edit", "write"]
        if scenario == "rich":
            assert [c.result.text for c in calls(chat) if c.child_session] == ["The README describes a greeter."]
    assert load_journal(backend.path).messages == conversation.messages
