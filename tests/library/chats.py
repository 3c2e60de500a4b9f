"""Saved chats with requests and edits, and the command line that answers about them."""

import json
from datetime import UTC, datetime

from loop_desktop.cli import main
from tests.backends.transcripts.saved import put
from tests.samples import NOON, jsonl

MODEL = "claude-sonnet-4-5"
DAY = 86_400_000


def record(uuid, role, content, time=NOON, **message):
    stamp = datetime.fromtimestamp(time / 1000, UTC).isoformat()
    return {"type": role, "uuid": uuid, "timestamp": stamp, "message": {"role": role, "content": content, **message}}


def turn(name, time=NOON, model=MODEL, tokens=1000, edit=None, output="Done", reply="Finished"):
    """`edit` is a path, its old text and its new."""
    usage = {"input_tokens": tokens, "output_tokens": 100}
    records = [record(f"{name}-q", "user", name, time)]
    if edit:
        arguments = dict(zip(("file_path", "old_string", "new_string"), map(str, edit), strict=True))
        call = {"type": "tool_use", "id": f"{name}-call", "name": "Edit", "input": arguments}
        result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
        records += [record(f"{name}-c", "assistant", [call], time + 1), record(f"{name}-r", "user", [result], time + 2)]
    text = [{"type": "text", "text": reply}]
    return [*records, record(f"{name}-a", "assistant", text, time + 3, id=f"msg-{name}", model=model, usage=usage)]


def lines(session, records, project="/project", **fields):
    return jsonl(*(each | {"sessionId": session, "cwd": str(project), **fields} for each in records))


def save(home, session, records, project="/project"):
    return put(home / ".claude/projects/p" / f"{session}.jsonl", lines(session, records, project))


def save_child(home, session, records, project="/project"):
    path = home / ".claude/projects/p" / session / "subagents/agent-kid.jsonl"
    return put(path, lines(session, records, project, isSidechain=True, agentId="kid"))


def ask(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)
