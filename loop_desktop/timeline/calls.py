"""What can be shown of a tool call, and what its rows can ask for."""

import json

import msgspec
from msgspec import Struct

from loop_desktop.conversation.messages import UNFINISHED, FileChange, Message, ToolCall, ToolKind, ToolStatus
from loop_desktop.host.language import tr, translatable
from loop_desktop.host.patterns import lazy_pattern
from loop_desktop.markup import json_views
from loop_desktop.markup.diffs import diff_of
from loop_desktop.markup.terminal import Terminal, has_controls
from loop_desktop.timeline.labels import duration

TEXT = "text"
SUMMARY = "summary"
TREE = "tree"
RAW = "raw"

_SKILL_FILE = lazy_pattern(r"""(?:[A-Za-z]:)?[^\s"'<>=:]*[/\\]SKILL\.md|(?<=Base directory for this skill: )[^\n]+""")
_LINE_ARGUMENTS = "offset", "line", "start_line"


class OpenFile(Struct, frozen=True):
    path: str
    line: int = 1


class OpenChild(Struct, frozen=True):
    call: ToolCall


class OpenPanel(Struct, frozen=True):
    title: str
    content: Terminal


class OpenPlan(Struct, frozen=True):
    markdown: str


class OpenRewound(Struct, frozen=True):
    messages: tuple[Message, ...]


class RowAction(Struct, frozen=True):
    """A command that a row's button runs, and what it is to act on."""

    command: str
    subject: str
    path: str = ""
    row: tuple[str, str, int | str] | None = None


RowRequest = OpenPlan | OpenFile | OpenChild | OpenPanel | OpenRewound | RowAction


def parameters(call: ToolCall) -> Terminal:
    if isinstance(call.arguments, str):
        return Terminal(call.arguments, literal=True)
    try:
        encoded = msgspec.json.encode({} if call.arguments is None else call.arguments)
    except UnicodeEncodeError:
        # Half of a surrogate pair, which agents do send.
        return Terminal(json.dumps(call.arguments, indent=2, ensure_ascii=False), literal=True)
    return Terminal(msgspec.json.format(encoded, indent=2).decode(), literal=True)


def views_of(call: ToolCall) -> dict[str, str]:
    """Return the ways in which a finished call's result can be shown, with their titles, if there are several."""
    if not call.result or call.status in UNFINISHED or call.kind is ToolKind.READ:
        return {}
    if call.kind is not ToolKind.COMMAND and json_views.parsed(call.result.text):
        return {SUMMARY: translatable("Summary"), TREE: translatable("Tree"), TEXT: translatable("Raw")}
    if has_controls(call.result.text):
        return {TEXT: translatable("Output"), RAW: translatable("Raw")}
    return {}


def result(call: ToolCall, view: str) -> Terminal:
    text = call.result.text if call.result else ""
    if view == SUMMARY and (data := json_views.parsed(text)):
        return Terminal(json_views.summary(data), literal=True)
    rest = call.result.rest if call.result else ()
    return Terminal(text, rest, coloured=call.status not in UNFINISHED, literal=is_literal(call, view))


def is_literal(call: ToolCall, view: str) -> bool:
    return view == RAW or call.kind is ToolKind.READ


def outcome(call: ToolCall) -> str:
    """Return a command's exit code and duration, as far as they are known."""
    if call.kind is not ToolKind.COMMAND or not call.result:
        return ""
    code = call.result.exit_code
    took = call.result.duration_ms
    if took is None:
        time = ""
    elif took < 1000:
        time = f"{took}ms"
    else:
        time = f"{took / 1000:.1f}s" if took < 10_000 else duration(took)
    return " · ".join(filter(None, ("" if code is None else tr("exit {code}", code=code), time)))


def shown_status(call: ToolCall) -> ToolStatus:
    """A sub-agent is known only by its session id, and until that arrives its task is waiting."""
    nameless = call.kind is ToolKind.TASK and call.status is ToolStatus.RUNNING and not call.child_session
    return ToolStatus.WAITING if nameless else call.status


def counts(changes: tuple[FileChange, ...]) -> tuple[int, int]:
    """Return how many lines were added and removed."""
    diffs = [diff_of(change) for change in changes]
    return sum(diff.added for diff in diffs), sum(diff.removed for diff in diffs)


def file_of(call: ToolCall) -> OpenFile | None:
    """Return the one file that a call is about."""
    if call.kind is ToolKind.SKILL:
        found = _SKILL_FILE.search(f"{call.target}\n{call.result.text[:1000] if call.result else ''}")
        if not found:
            return None
        return OpenFile(found[0] if found[0].endswith("SKILL.md") else f"{found[0].strip()}/SKILL.md")
    if call.changes:
        return OpenFile(call.changes[0].path, first_line(call.changes))
    if call.kind not in (ToolKind.READ, ToolKind.WRITE, ToolKind.EDIT) or not call.target.strip():
        return None
    arguments = call.arguments if isinstance(call.arguments, dict) else {}
    lines = (arguments.get(name) for name in _LINE_ARGUMENTS)
    return OpenFile(call.target.strip(), next((line for line in lines if type(line) is int and line > 0), 1))


def first_line(changes: tuple[FileChange, ...]) -> int:
    return next((hunk.new_start for hunk in diff_of(changes[0]).hunks if hunk.new_start), 1)


def inside(project: str, path: str) -> str:
    """Return a path relative to the project if it lies there. It may have been written on another system."""
    root = project.rstrip("/\\")
    if root and path.startswith((f"{root}/", f"{root}\\")):
        return path[len(root) + 1 :]
    return path
