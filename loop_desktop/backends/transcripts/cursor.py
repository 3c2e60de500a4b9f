"""Cursor's agent transcripts. They hold prompts, replies and calls, but no results, ids or token counts."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.tool_kinds import as_mcp_call
from loop_desktop.backends.transcripts.reader import SaveFolder
from loop_desktop.backends.transcripts.records import RecordReader, mapping, mappings, milliseconds, string
from loop_desktop.backends.transcripts.tools import envelope_changes, tool_call
from loop_desktop.conversation.messages import Ending, FileChange, Message, Part, Role, Text, ToolCall, ToolKind

_FOLDER = "agent-transcripts"
_TOOLS = {
    "Read": (ToolKind.READ, "path"),
    "ReadFile": (ToolKind.READ, "path"),
    "Write": (ToolKind.WRITE, "path"),
    "StrReplace": (ToolKind.EDIT, "path"),
    "Shell": (ToolKind.COMMAND, "command"),
}
_QUERY = re.compile(r"<user_query>\n?(.*)</user_query>", re.S)
_CONTEXT = "<user_info>"
_TIME = re.compile(
    r"<timestamp>\w+, (\w{3})\w* (\d\d?), (\d{4}), (\d\d?):(\d\d) ([AP])M \(UTC(?:([-+]\d\d?)(?::(\d\d))?)?\)"
)
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
_HIDDEN_THOUGHT = "[REDACTED]"
Data = dict[str, Any]


class CursorReader(RecordReader[Data]):
    decoder = msgspec.json.Decoder(Data)

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        slug = next((folder.parent.name for folder in path.parents[:3] if folder.name == _FOLDER), "")
        project = _folder_named(slug)
        self.history.describe(agent="Cursor", session_id=path.name.partition(".json")[0], project=project)
        if path.parent.name == "subagents":
            self.history.parent = path.parent.parent.name

    @staticmethod
    def recognises(records: Sequence[Data]) -> bool:
        first = records[0]
        is_message = first.get("role") in ("user", "assistant") and "content" in mapping(first.get("message"))
        return is_message or first.get("type") == "turn_ended"

    @staticmethod
    def places() -> list[SaveFolder]:
        patterns = tuple(f"*/{_FOLDER}/{inner}*.jsonl" for inner in ("", "*/", "*/subagents/"))
        return [SaveFolder(Path.home() / ".cursor" / "projects", patterns)]

    def read(self, record: Data) -> None:
        history = self.history
        if record.get("type") == "turn_ended":
            self._end_turn(string(record.get("status")), string(record.get("error")))
        elif record["role"] == "user":
            text = "\n".join(part.text for part in self._parts(record) if isinstance(part, Text))
            typed = "".join(_QUERY.findall(text)).rstrip("\n")
            if typed or not text.lstrip().startswith(_CONTEXT):
                history.add(Message(history.next_key(), Role.USER, (Text(typed or text),), _time_in(text)))
        elif record["role"] == "assistant":
            parts = self._parts(record)
            ending = Ending.CONTINUES if ToolCall in map(type, parts) else Ending.DONE
            history.add(Message(history.next_key(), Role.ASSISTANT, tuple(parts), None, ending))
        else:
            history.skipped += 1

    def _parts(self, record: Data) -> list[Part]:
        content = record["message"]["content"]
        if isinstance(content, str):
            return [Text(content)]
        parts: list[Part] = []
        for block in mappings(content):
            if block.get("type") == "tool_use":
                parts.append(_call(f"{self.history.next_key()}.{len(parts)}", block))
            elif block.get("type") != "text":
                self.history.skipped += 1
            elif record["role"] == "user":
                parts.append(Text(string(block.get("text"))))
            elif text := string(block.get("text")).removesuffix(_HIDDEN_THOUGHT).rstrip():
                parts.append(Text(text))
        return parts

    def _end_turn(self, status: str, error: str) -> None:
        if status == "aborted" or error.startswith("User aborted"):
            self.history.add_stop(None)
        elif status == "error":
            self.history.add_failure(error, None)


def _call(call_id: str, block: Data) -> ToolCall:
    call = tool_call(_TOOLS, call_id, string(block.get("name")), block.get("input"))
    arguments = mapping(call.arguments)
    if call.name == "Write" and "contents" in arguments:
        return replace(call, changes=(FileChange(call.target, None, string(arguments["contents"])),))
    if call.name == "ApplyPatch" and (changes := envelope_changes(string(arguments.get("patch") or call.arguments))):
        return replace(call, kind=ToolKind.EDIT, target=changes[0].path, changes=changes)
    if call.name == "CallMcpTool":
        return as_mcp_call(call, string(arguments.get("server")), string(arguments.get("toolName")))
    return call


def _time_in(prompt: str) -> int | None:
    """Read a time such as `Tuesday, Nov 3, 2026, 9:00 PM (UTC-7)`, which is in English whatever our locale."""
    found = _TIME.search(prompt)
    if found is None:
        return None
    month, day, year, hour, minute, half, ahead, minutes_ahead = found.groups("0")
    offset = timedelta(hours=int(ahead), minutes=int(minutes_ahead) * (-1 if "-" in ahead else 1))
    with suppress(ValueError, OverflowError):
        hours = int(hour) % 12 + 12 * (half == "P")
        local = datetime(int(year), _MONTHS.index(month) + 1, int(day), hours, int(minute), tzinfo=UTC)
        return milliseconds((local - offset).isoformat())
    return None


def _folder_named(slug: str) -> str:
    """Cursor names a project by its path, with dashes between the words. Return the folder that is so named, if any."""
    drive, _, rest = slug.partition("-")
    if len(drive) == 1 and Path(f"{drive}:/").is_absolute():
        return _folder_below(Path(f"{drive.upper()}:/"), rest)
    return _folder_below(Path("/"), slug) if slug else ""


def _folder_below(folder: Path, slug: str) -> str:
    if not slug:
        return str(folder)
    with suppress(OSError):
        for inner in sorted(folder.iterdir()):
            name = re.sub(r"[^A-Za-z0-9]+", "-", inner.name).strip("-")
            if name and f"{slug}-".startswith(f"{name}-") and (found := _folder_below(inner, slug[len(name) + 1 :])):
                return found
    return ""
