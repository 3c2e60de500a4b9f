"""The shape of Claude Code's records, and the parts that their blocks stand for."""

from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.pictures import saved_image
from loop_desktop.backends.transcripts.claude_code_output import MovedOutput
from loop_desktop.backends.transcripts.claude_code_usage import SavedUsage
from loop_desktop.backends.transcripts.records import (
    ABSENT,
    string,
)
from loop_desktop.backends.transcripts.tools import number_after, tool_call
from loop_desktop.conversation.messages import (
    File,
    FileChange,
    Image,
    Part,
    Text,
    Thinking,
    ToolCall,
    ToolKind,
    ToolResult,
)

_TOOLS = {
    "Read": (ToolKind.READ, "file_path"),
    "Write": (ToolKind.WRITE, "file_path"),
    "Edit": (ToolKind.EDIT, "file_path"),
    "MultiEdit": (ToolKind.EDIT, "file_path"),
    "NotebookEdit": (ToolKind.EDIT, "notebook_path"),
    "Bash": (ToolKind.COMMAND, "command"),
    "PowerShell": (ToolKind.COMMAND, "command"),
}
_CALLS = "tool_use", "server_tool_use", "mcp_tool_use"


class ContentBlock(msgspec.Struct, gc=False):
    type: str = ""
    text: str | None = None
    thinking: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: "str | list[ContentBlock] | dict[str, Any] | None" = None
    is_error: Any = False
    source: Any = None
    title: Any = None
    url: Any = None


class SavedMessage(msgspec.Struct, gc=False):
    id: str | None = None
    model: str | None = None
    stop_reason: str | None = None
    usage: SavedUsage | None = None
    content: str | list[ContentBlock] | None = None


class _Attachment(msgspec.Struct, gc=False, rename="camel"):
    type: Any = None
    command_mode: Any = None
    prompt: str | list[ContentBlock] | None = None


class _Hunk(msgspec.Struct, gc=False, rename="camel"):
    old_start: int
    old_lines: int
    new_start: int
    new_lines: int
    lines: list[str]


class _Details(msgspec.Struct, gc=False, rename="camel"):
    structured_patch: tuple[_Hunk, ...] = ()
    agent_id: str = ""


_DETAILS = msgspec.json.Decoder(_Details)


class Record(msgspec.Struct, gc=False, rename="camel"):
    type: str
    subtype: Any = None
    uuid: str | None = None
    parent_uuid: str | None = None
    logical_parent_uuid: str | None = None
    session_id: Any = None
    cwd: Any = None
    timestamp: Any = None
    is_sidechain: Any = False
    is_meta: Any = False
    is_compact_summary: Any = False
    is_api_error_message: Any = False
    quota_limits: Any = None
    message: SavedMessage | str | None = None
    attachment: _Attachment | None = None
    content: Any = None
    duration_ms: Any = None
    custom_title: Any = None
    ai_title: Any = None
    summary: Any = None
    leaf_uuid: Any = None
    operation: Any = None
    agent_id: Any = None
    origin: Any = None
    tool_use_result: msgspec.Raw = ABSENT
    """Left undecoded for most tools, whose result it repeats."""


def parts_of(content: str | list[ContentBlock] | None) -> list[Part]:
    if isinstance(content, str):
        return [Text(content)]
    parts: list[Part] = []
    for block in content or ():
        if block.type == "text":
            parts.append(Text(block.text or ""))
        elif block.type in _CALLS:
            parts.append(tool_call(_TOOLS, block.id or "", block.name or "", block.input))
        elif block.type == "thinking":
            parts.append(Thinking(block.thinking or ""))
        elif block.type in ("image", "document") and isinstance(block.source, dict):
            mime_type = string(block.source.get("media_type"))
            data = string(block.source.get("data"))
            text = data if block.source.get("type") == "text" else ""
            parts.append(
                saved_image(mime_type, data) if block.type == "image" else File(string(block.title), text, mime_type)
            )
    return parts


def result_of(block: ContentBlock, call: ToolCall | None, moved: MovedOutput) -> ToolResult:
    content = block.content
    failed = bool(block.is_error)
    code = None
    images: tuple[Image, ...] = ()
    if isinstance(content, str):
        text = content
    elif isinstance(content, dict):
        # A tool that ran on the provider's server, such as the advisor.
        text = string(content.get("text")) or _without_ciphertext(content)
        failed = failed or "error_code" in content
    else:
        parts = parts_of(content)
        text = "\n".join([part.text for part in parts if type(part) is Text])
        images = tuple([part for part in parts if type(part) is Image])
        text = text or "\n".join(f"{string(page.title)} {page.url}" for page in content or () if page.url)
    if call and call.kind is ToolKind.COMMAND:
        code = number_after("Exit code ", text[:24]) if failed else 0
    return ToolResult(block.tool_use_id or "", "", moved.whole(text), failed, images, code)


def _without_ciphertext(content: dict[str, Any]) -> str:
    return msgspec.json.encode({name: content[name] for name in content if name != "encrypted_content"}).decode()


def with_details(call: ToolCall, raw: msgspec.Raw) -> ToolCall:
    try:
        details = _DETAILS.decode(raw)
    except ValueError:
        # A failure leaves a string here. The arguments still tell what was asked for.
        return call
    hunks = [
        "\n".join([f"@@ -{hunk.old_start},{hunk.old_lines} +{hunk.new_start},{hunk.new_lines} @@", *hunk.lines, ""])
        for hunk in details.structured_patch
    ]
    changes = (FileChange(call.target, patch="".join(hunks)),) if hunks else call.changes
    return replace(call, changes=changes, child_session=details.agent_id)
