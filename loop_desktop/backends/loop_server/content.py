"""One of Loop's messages as one of ours."""

import json
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.loop_server.api import Json
from loop_desktop.backends.transcripts import pi
from loop_desktop.backends.transcripts.loop import ENDINGS, with_file
from loop_desktop.backends.transcripts.records import mapping, mappings, string
from loop_desktop.backends.transcripts.tools import number_after
from loop_desktop.conversation.messages import (
    Ending,
    File,
    FileChange,
    Image,
    Part,
    Request,
    Text,
    ToolCall,
    ToolResult,
    ToolStatus,
    with_result,
)
from loop_desktop.conversation.state import Prompt


def parts_of(content: object, status: ToolStatus = ToolStatus.WAITING) -> tuple[Part, ...]:
    """A block that is misshapen is left out, and the others are kept."""
    if isinstance(content, str):
        return pi.parts_of(content)
    parts: list[Part] = []
    for block in mappings(content):
        try:
            parts += pi.parts_of(msgspec.convert({"role": "", "content": [block]}, pi.SavedMessage).content, status)
        except msgspec.ValidationError:
            continue
    return tuple(parts)


def user_parts(content: object) -> tuple[Part, ...]:
    if isinstance(content, str):
        return parts_of(content)
    return tuple(map(with_file, parts_of(content)))


def prompt_in(content: object, skills: tuple[str, ...] = ()) -> Prompt:
    parts = user_parts(content)
    return Prompt(_text(parts), tuple(part for part in parts if isinstance(part, Image | File)), skills)


def ending_of(message: Json) -> Ending:
    return ENDINGS.get(string(message.get("stopReason")), Ending.DONE)


def result_of(message: Json) -> ToolResult:
    parts = parts_of(message.get("content"))
    name = string(message.get("toolName"))
    failed = bool(message.get("isError"))
    text = _text(parts)
    images = tuple(part for part in parts if isinstance(part, Image))
    if name != "bash":
        code = None
    else:
        code = number_after("exited with code ", text[-60:]) if failed else 0
    return ToolResult(string(message.get("toolCallId")), name, text, failed, images, code)


def finished(call: ToolCall, result: Json) -> ToolCall:
    details = mapping(result.get("details"))
    patch = string(details.get("patch"))
    changes = (FileChange(call.target, patch=patch),) if patch else call.changes
    call = replace(call, title=string(details.get("loopDisplayName")) or call.title, changes=changes)
    return with_result(call, result_of(result))


def _text(parts: tuple[Part, ...]) -> str:
    return "\n".join(part.text for part in parts if isinstance(part, Text))


def requests_of(raw: dict[str, Any], time: int | None) -> tuple[Request, ...]:
    return pi.requests_of(json.dumps(raw.get("usage")).encode(), raw.get("model"), raw.get("provider"), time)
