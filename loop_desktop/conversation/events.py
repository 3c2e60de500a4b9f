"""The events that a backend sends. A piece of state, such as `Run`, is also the event that sets it."""

from loop_desktop.conversation.branches import Branches
from loop_desktop.conversation.changes import TurnChanges
from loop_desktop.conversation.delivery import Milestones
from loop_desktop.conversation.messages import Ending, Message, ToolCall, ToolResult, Value
from loop_desktop.conversation.state import (
    Approval,
    Background,
    Elsewhere,
    Info,
    Loading,
    Options,
    Plan,
    Problem,
    Questions,
    Run,
    ServerLink,
    SlashCommands,
    Timing,
    TurnRequests,
    UnshownRequests,
    Usage,
)


class Reset(Value, frozen=True, tag="reset"):
    """Replace the whole history. Rows whose keys survive keep their place and expansion."""

    messages: tuple[Message, ...] = ()
    timings: tuple[Timing, ...] = ()
    has_earlier: bool = False


class Put(Value, frozen=True, tag="put"):
    """Replace the message with this key, or append it."""

    message: Message


class Insert(Value, frozen=True, tag="insert"):
    """Add a message before the one with this key."""

    message: Message
    before: str


class Prepend(Value, frozen=True, tag="prepend"):
    messages: tuple[Message, ...]
    has_earlier: bool = False


class Truncate(Value, frozen=True, tag="truncate"):
    """Remove this message and all that follow it."""

    key: str


class Extend(Value, frozen=True, tag="extend"):
    """Add streamed text to a message's last part if that is of the same kind, else as a new part."""

    key: str
    text: str
    thinking: bool = False


class End(Value, frozen=True, tag="end"):
    """Finish a streamed message. If it failed or was stopped, its unfinished calls end with it."""

    key: str
    ending: Ending = Ending.DONE
    error: str = ""


class PutCall(Value, frozen=True, tag="put_call"):
    """Replace the call with this id in a message, or add it there."""

    key: str
    call: ToolCall


class PutResult(Value, frozen=True, tag="put_result"):
    """Finish the latest call with this id. A result without a call becomes a message of its own."""

    result: ToolResult


class Resolve(Value, frozen=True, tag="resolve"):
    """An approval or a card of questions no longer waits."""

    id: str


State = (
    Info | Run | Loading | Problem | Usage | Options | SlashCommands | Plan | ServerLink | UnshownRequests | Background
)
InputRequest = Approval | Questions
Edit = Reset | Put | Insert | Prepend | Truncate | Extend | End | PutCall | PutResult
Event = Edit | Timing | TurnChanges | TurnRequests | Branches | Milestones | InputRequest | Resolve | Elsewhere | State
