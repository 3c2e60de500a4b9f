"""One of Loop's messages as one of ours."""

from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.decisions import with_decision
from loop_desktop.backends.loop_server.api import Json
from loop_desktop.backends.transcripts import pi
from loop_desktop.backends.transcripts.loop import ENDINGS, with_file
from loop_desktop.backends.transcripts.loop_tools import exit_code_in
from loop_desktop.backends.transcripts.records import mapping, mappings, string
from loop_desktop.conversation.messages import (
    Ending,
    File,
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
            parts += pi.parts_of(msgspec.convert({"role": "", "content": [block]}, pi.PiMessage).content, status)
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
    code = exit_code_in(text, failed=failed) if name == "bash" else None
    return ToolResult(string(message.get("toolCallId")), name, text, failed, images, code)


def finished(call: ToolCall, result: Json) -> ToolCall:
    title = string(mapping(result.get("details")).get("loopDisplayName")) or call.title
    return with_decision(with_result(replace(call, title=title), result_of(result)))


def _text(parts: tuple[Part, ...]) -> str:
    return "\n".join(part.text for part in parts if isinstance(part, Text))


def requests_of(raw: dict[str, Any], time: int | None) -> tuple[Request, ...]:
    return pi.requests_of(pi.usage_in(raw.get("usage")), raw.get("model"), raw.get("provider"), time)
