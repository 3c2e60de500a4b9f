"""Messages and their parts. All are immutable, so an unchanged one can be recognised by identity."""

from enum import StrEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace


class Value(Struct, frozen=True, gc=False, omit_defaults=True):
    """Plain data without cycles, which the garbage collector therefore need not visit."""


class Verdict(StrEnum):
    """How a proposed plan was answered."""

    NONE = "none"
    APPROVED = "approved"
    REJECTED = "rejected"
    SKIPPED = "skipped"


class Text(Value, frozen=True, tag="text"):
    text: str
    commentary: bool = False
    """A progress note, which is never a turn's final reply."""
    verdict: Verdict | None = None
    """Set if the text is a proposed plan."""


class Thinking(Value, frozen=True, tag="thinking"):
    text: str
    duration_ms: int | None = None


class Image(Value, frozen=True, tag="image"):
    mime_type: str
    data: str
    """Base64, decoded only when shown. A saved chat's may still be on disk: read it with `stored.loaded`."""
    name: str = ""


PASTED = "text/plain; origin=clipboard"
"""The type of a `File` that is a long paste."""


class File(Value, frozen=True, tag="file"):
    name: str
    text: str = ""
    mime_type: str = ""


class ToolKind(StrEnum):
    READ = "read"
    WRITE = "write"
    EDIT = "edit"
    COMMAND = "command"
    SEARCH = "search"
    FETCH = "fetch"
    SKILL = "skill"
    TASK = "task"
    PLAN = "plan"
    MCP = "mcp"
    WAIT = "wait"
    """Waiting for a sub-agent, or reading what a command has printed since."""
    MESSAGE = "message"
    """Further words for a sub-agent."""
    DISMISS = "dismiss"
    """Ending a sub-agent, or a command in the background."""
    OTHER = "other"


class ToolStatus(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    SUCCESS = "success"
    ERROR = "error"
    STOPPED = "stopped"
    REJECTED = "rejected"
    NO_RESULT = "no_result"


UNFINISHED = frozenset({ToolStatus.WAITING, ToolStatus.RUNNING})
# Looking a member up on its enum is slow enough to show in a large file.
_ERROR = ToolStatus.ERROR
_SUCCESS = ToolStatus.SUCCESS


class FileChange(Value, frozen=True):
    """A change to one file, as old and new text or as a unified patch."""

    path: str
    old_text: str | None = None
    new_text: str | None = None
    patch: str = ""
    whole: bool = False
    """The texts are all of the file, so their lines can be numbered."""
    moved_from: str = ""
    """The file's earlier name, which another change of the same call deletes."""


class Step(Value, frozen=True):
    text: str
    status: str = "pending"
    """`pending`, `in_progress` or `completed`."""


class Answered(Value, frozen=True):
    """A question that the model asked, and what the user said, if anything."""

    question: str
    answer: str = ""


class ToolResult(Value, frozen=True, tag="tool_result"):
    """What a call returned, or has printed so far. It is a part of its own only when its call is unknown."""

    call_id: str
    name: str = ""
    text: str = ""
    is_error: bool = False
    images: tuple[Image, ...] = ()
    exit_code: int | None = None
    duration_ms: int | None = None
    rest: tuple[bytes, ...] = ()
    """What follows `text` where a command streamed very much. `output.whole_text` gives both."""
    withheld: bool = False
    """In a replica: `rest` and the pictures' data are still in the core, and come on request."""


class ToolCall(Value, frozen=True, tag="tool_call"):
    id: str
    name: str
    kind: ToolKind = ToolKind.OTHER
    target: str = ""
    """The path or command that the row names, once the backend knows it."""
    arguments: Any = None
    """JSON data, or the raw text where that does not parse."""
    status: ToolStatus = ToolStatus.WAITING
    result: ToolResult | None = None
    title: str = ""
    changes: tuple[FileChange, ...] = ()
    child_session: str = ""
    child_calls: tuple["ToolCall", ...] = ()
    """What a sub-agent was seen to do while we drove its parent, without arguments or results."""
    steps: tuple[Step, ...] = ()
    """The plan as this call leaves it."""
    asking: bool = False
    """It waits for the user's approval, rather than for its turn."""
    proposal: Text | None = None
    """The plan that it puts to the user, which is shown in place of the call."""
    questions: tuple[Answered, ...] = ()
    """What it asked the user, which is shown in place of the call."""


Part = Text | Thinking | Image | File | ToolCall | ToolResult


class Role(StrEnum):
    USER = "user"
    ASSISTANT = "assistant"
    NOTICE = "notice"


class Ending(StrEnum):
    """How a message ended."""

    OPEN = "open"
    """It has not: it is being streamed."""
    DONE = "done"
    CONTINUES = "continues"
    """The model stopped for tools to run."""
    FAILED = "failed"
    ABORTED = "aborted"
    """The user stopped it. Its `error` is then only the cancellation's own wording."""


class Notice(StrEnum):
    """What a message with the role `notice` is."""

    INFO = "info"
    COMMAND = "command"
    """A slash command that the user typed."""
    OUTPUT = "output"
    """Literal text that a program printed."""
    PLAIN = "plain"
    """Something shown on its own in a viewer: literal text, a file, or a call's changes."""
    SHELL = "shell"
    """The user's own shell command: the first text is the command, the second its output."""
    COMPACTION = "compaction"
    BRANCH = "branch"
    NOTE = "note"
    """A few words of ours, shown as they are."""
    CLEAR = "clear"
    """The model knows nothing of what came before."""
    FORK = "fork"
    """What came before was copied from another chat, and the agent has its own copy of it."""
    HANDOVER = "handover"
    """What came before was copied from another chat, and the agent knows it from a brief."""
    REWOUND = "rewound"
    """The agent's own rewind went back to here. What it dropped is in `Message.rewound`."""


class Request(Value, frozen=True):
    """One request to a model, and what it used."""

    model: str = ""
    time: int | None = None
    input: int = 0
    """Tokens that were neither read from the cache nor written to it."""
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    """Reasoning is included."""
    cost: float | None = None
    """In US dollars, where the agent recorded more than nothing."""
    provider: str = ""
    id: str = ""
    """The provider's id of the reply, where the agent keeps one. A fork's copy has the same."""
    cache_write_1h: int = 0
    """The part of `cache_write` that is kept for an hour, and costs more."""
    listed: float | None = None
    """Its list price, where no cost was recorded. Only the indexer works this out."""
    is_sum: bool = False
    """It stands for several requests, whose sizes are not known."""
    running_total: int = 0
    """The session's tokens up to this request, where the agent keeps that in place of an id."""
    service: str = ""
    """`fast`, `priority` or `flex`, where it was not served at the standard speed and price."""


class Message(Value, frozen=True):
    key: str
    """Unique in its conversation and stable for as long as the message exists."""
    role: Role
    parts: tuple[Part, ...] = ()
    time: int | None = None
    ending: Ending = Ending.DONE
    error: str = ""
    notice: Notice = Notice.INFO
    skills: tuple[str, ...] = ()
    requests: tuple[Request, ...] = ()
    """Those that produced this message, or were made before the next one."""
    rewound: tuple["Message", ...] = ()


def source_text(message: Message) -> str:
    """Return what was written, without thinking, tools or attachments."""
    return "\n".join(part.text for part in message.parts if isinstance(part, Text))


def stops_in_a_turn(last: Message) -> bool:
    """Tell whether a chat that ends with this message has more to come."""
    if last.role is Role.USER:
        return True
    if any(isinstance(part, ToolCall) and part.status is ToolStatus.REJECTED for part in last.parts):
        return False
    awaits_result = any(isinstance(part, ToolCall) and part.status is ToolStatus.NO_RESULT for part in last.parts)
    return last.ending is Ending.CONTINUES or (awaits_result and last.ending is Ending.DONE)


def with_part(message: Message, index: int, part: Part) -> Message:
    """Return the message with one part replaced, or added if `index` is past the end."""
    if index >= len(message.parts):
        return replace(message, parts=message.parts + (part,))  # noqa: RUF005 (unpacking would copy twice)
    parts = list(message.parts)
    parts[index] = part
    return replace(message, parts=tuple(parts))


def with_result(call: ToolCall, result: ToolResult) -> ToolCall:
    """Return the call as finished by its result. A non-zero exit code is a failure, whatever the agent says."""
    status = _ERROR if result.is_error or result.exit_code else _SUCCESS
    return replace(call, status=status, result=result)
