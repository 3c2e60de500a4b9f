"""Each prompt, reply and call in a real file is shown, or is behind a notice."""

import json
import sqlite3
from contextlib import closing

import pytest

from loop_desktop.conversation.messages import Text, ToolCall
from loop_desktop.host.decoding import parse_json
from loop_desktop.host.errors import UserError
from tests.backends.transcripts.saved import read
from tests.shared_data import DATA, or_skipped

FILES = sorted(path for path in (DATA / "transcripts").rglob("*") if path.suffix in (".jsonl", ".json", ".sql"))
SPEAKERS = {"user", "assistant", "gemini", "user.message", "assistant.message", "user_message"}
CALLS = {"tool_use", "server_tool_use", "toolCall", "tool", "function_call", "custom_tool_call"}
NOT_SAID = {
    *("toolUseResult", "replacement_history", "retainedTail", "systemPayload", "$set", "$patch", "state", "summary"),
    *("input", "arguments", "args", "result", "details", "functionResponse"),
}
"""Fields that hold copies of earlier messages, or a tool's own data."""
NOT_SPOKEN = {
    "progress",
    "tool_result",
    "reasoning",
    "model.messages_snapshot",
    "toolResult",
    "api-request-blob",
    "api-request",
    "system",
}
INJECTED = "<", "# AGENTS.md", "[Request interrupted"


def records_in(path):
    text = path.read_text("utf-8", "replace")
    whole = parse_json(text[text.index("{") :].encode())
    return [whole] if whole else [parse_json(line.encode()) for line in text.split("\n") if line.strip()]


def said_in(value, speaking=False):
    """Yield the texts that a user or a model wrote, and the ids of calls."""
    if isinstance(value, list):
        for item in value:
            yield from said_in(item, speaking)
    if not isinstance(value, dict) or any(map(value.get, ("isMeta", "synthetic", "isApiErrorMessage"))):
        return
    labels = {str(value.get("type")), str(value.get("role")), str((value.get("info") or {}).get("role"))}
    is_copilots_sub_agent = "agentId" in value and "data" in value
    if labels & NOT_SPOKEN or value.get("model") == "<synthetic>" or is_copilots_sub_agent:
        return
    if labels & CALLS or ("name" in value and ("args" in value or "toolCallId" in value)):
        yield next(filter(None, map(value.get, ("call_id", "callID", "toolCallId", "id"))), "")
        return
    speaking = speaking or bool(labels & SPEAKERS)
    for name, inner in value.items():
        if speaking and name in ("text", "content", "message") and isinstance(inner, str):
            if not inner.lstrip().startswith(INJECTED) and not value.get("thought"):
                yield inner.rpartition("## My request for Codex:")[2].strip()
        elif name not in NOT_SAID:
            yield from said_in(inner, speaking)


def held_by(messages):
    for message in messages:
        yield from held_by(message.rewound)
        for part in message.parts:
            if isinstance(part, Text | ToolCall):
                yield part.text if isinstance(part, Text) else part.id


@pytest.mark.parametrize("path", or_skipped(FILES), ids=lambda path: path.name)
def test_every_prompt_reply_and_call_of_a_real_session_is_there(path, tmp_path):
    if path.suffix == ".sql":
        with closing(sqlite3.connect(tmp_path / "opencode.db")) as database:
            database.executescript(path.read_text("utf-8"))
            rows = database.execute("SELECT type, data FROM session_message").fetchall()
        records = [json.loads(data) | {"type": kind} for kind, data in rows]
        path = tmp_path / "opencode.db"
    else:
        records = records_in(path)
    said = list(said_in(records))
    try:
        chat = read(path)
    except UserError:
        assert said == []
        return
    held = "\n".join(held_by(chat.messages))
    assert said
    assert [words[:200] for words in said if words not in held] == []
    assert chat.info.skipped_records == 0 or "irregular" in path.name
