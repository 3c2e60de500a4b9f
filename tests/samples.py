"""Small conversations, built in memory or written as pi would."""

import json

from loop_desktop.conversation.events import Reset
from loop_desktop.conversation.messages import Message, Role, Text, ToolCall, ToolKind, ToolResult, ToolStatus
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.settings import SettingsStore
from loop_desktop.timeline.message_rows import Display
from loop_desktop.timeline.timeline import Timeline
from tests.exported import as_text

NOON = 1_790_000_000_000
KINDS = {"read": ToolKind.READ, "write": ToolKind.WRITE, "edit": ToolKind.EDIT, "bash": ToolKind.COMMAND}


def _parts(parts):
    return tuple(Text(part) if isinstance(part, str) else part for part in parts)


def prompt(key, *parts):
    return Message(key, Role.USER, _parts(parts), NOON)


def reply(key, *parts, **fields):
    return Message(key, Role.ASSISTANT, _parts(parts), NOON, **fields)


def call(call_id, name="read", target="a.py", status=ToolStatus.SUCCESS, output="done"):
    finished = status in (ToolStatus.SUCCESS, ToolStatus.ERROR)
    result = ToolResult(call_id, name, output, status is ToolStatus.ERROR) if finished else None
    return ToolCall(call_id, name, KINDS.get(name, ToolKind.OTHER), target, {"target": target}, status, result)


def rounds(count, paragraphs=4):
    messages = []
    for n in range(count):
        text = "\n\n".join(f"Answer {n}.{p} " + "with a few more words " * (1 + 3 * p) for p in range(paragraphs))
        messages += [prompt(f"q{n}", f"Question {n}"), reply(f"a{n}", text)]
    return messages


def conversation_of(*messages, timings=()):
    conversation = Conversation()
    conversation.apply(Reset(messages, tuple(timings)))
    return conversation


def text_of(*messages, timings=(), **display):
    return as_text(Timeline(conversation_of(*messages, timings=timings), Display(**display))).removesuffix("\n")


def shown(markdown):
    return text_of(reply("a", markdown))


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


PI_HEADER = {"type": "session", "version": 3, "id": "s", "cwd": "/project"}


def pi_entry(role, content, entry=None, **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}, **(entry or {})}


def save_settings(**values):
    store = SettingsStore()
    store.change(**values)
    store.save()
