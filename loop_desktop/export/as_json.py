"""The JSON export. Its shape is public: fields may be added, but none renamed or removed."""

import json
from collections.abc import Iterator
from typing import Any

from loop_desktop.conversation.messages import File, Image, Message, Part, Role, Text, Thinking, ToolCall, ToolResult
from loop_desktop.conversation.stored import loaded
from loop_desktop.export.long_output import json_string, utf8
from loop_desktop.timeline.timeline import Timeline

VERSION = 1


def json_pieces(timeline: Timeline) -> Iterator[bytes]:
    conversation = timeline.conversation
    document = {
        "version": VERSION,
        "title": conversation.title,
        "agent": conversation.info.agent,
        "skipped_records": conversation.info.skipped_records,
        "messages": [_message(message) for message in conversation.messages],
    }
    due: list[ToolResult] = []
    # The encoder is lazy: it asks about a result just before it yields the null that stands in for it.
    for chunk in json.JSONEncoder(ensure_ascii=False, indent=2, default=due.append).iterencode(document):
        if due:
            yield from json_string(due.pop())
        else:
            yield utf8(chunk)
    yield b"\n"


def _message(message: Message) -> dict[str, Any]:
    fields: dict[str, Any] = {"role": message.role, "time": message.time, "ending": message.ending}
    if message.role is Role.NOTICE:
        fields["notice"] = message.notice
    if message.error:
        fields["error"] = message.error
    return fields | {"parts": [_part(part) for part in message.parts]}


def _part(part: Part) -> dict[str, Any]:
    match part:
        case Text():
            return {"type": "text", "text": part.text}
        case Thinking():
            return {"type": "thinking", "text": part.text}
        case Image():
            return {"type": "image", "name": part.name, "mime_type": part.mime_type, "data": loaded(part.data)}
        case File():
            return {"type": "file", "name": part.name, "mime_type": part.mime_type, "text": part.text}
        case ToolCall():
            call = {"type": "tool_call", "id": part.id, "name": part.name, "arguments": part.arguments}
            return call | {"status": part.status} | _outcome(part.result)
        case ToolResult():
            result = {"type": "tool_result", "id": part.call_id, "name": part.name}
            return result | {"status": "error" if part.is_error else "success"} | _outcome(part)


def _outcome(result: ToolResult | None) -> dict[str, Any]:
    if result and result.images:
        images = {"images": [_part(image) for image in result.images]}
    else:
        images = {}
    return {"result": result} | images
