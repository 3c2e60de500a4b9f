"""The one place where events change a conversation."""

from collections.abc import Iterable

from msgspec import Struct, field
from msgspec.structs import replace

from loop_desktop.conversation import events
from loop_desktop.conversation.branches import Branches, BranchLink
from loop_desktop.conversation.changes import TurnChanges
from loop_desktop.conversation.delivery import Milestones
from loop_desktop.conversation.messages import (
    UNFINISHED,
    Ending,
    Message,
    Part,
    Role,
    Text,
    Thinking,
    ToolCall,
    ToolResult,
    ToolStatus,
    with_part,
    with_result,
)
from loop_desktop.conversation.state import (
    Activity,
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
from loop_desktop.conversation.titles import title_of


class Change(Struct):
    """What some events touched. Changes add up, so that many events can be shown in one frame."""

    messages: set[str] = field(default_factory=set)
    """Keys of messages that were added at the end or altered, or whose timing was."""
    removal: bool = False
    """Messages may have gone or changed places."""
    state: bool = False
    """Something other than messages changed."""

    def add(self, other: "Change") -> None:
        self.messages |= other.messages
        self.removal |= other.removal
        self.state |= other.state


class Conversation:
    def __init__(self) -> None:
        self.messages: list[Message] = []
        self.timings: dict[str, Timing] = {}
        self.turn_changes: dict[str, TurnChanges] = {}
        self.turn_requests: dict[str, TurnRequests] = {}
        self.branches: dict[str, tuple[BranchLink, ...]] = {}
        self.milestones: dict[str, Milestones] = {}
        self.approvals: dict[str, Approval] = {}
        self.questions: dict[str, Questions] = {}
        self.has_earlier = False
        self.is_cut_off = False
        """It is a copy whose machine is out of reach, so nobody knows whether its turn is still running."""
        self.link = ServerLink()
        self.info = Info()
        self.run = Run()
        self.elsewhere = Elsewhere()
        self.loading = Loading()
        self.problem = Problem()
        self.usage = Usage()
        self.unshown = UnshownRequests()
        self.options = Options()
        self.commands = SlashCommands()
        self.plan = Plan()
        self.background = Background()
        # Places count from `_origin`, which falls on prepending, so that later messages need no renumbering.
        self._places: dict[str, int] = {}
        self._origin = 0
        self._calls_in: tuple[Part, ...] = ()
        self._calls: dict[str, int] = {}
        """Where each call is in `_calls_in`, the parts that were asked about last. A batch can hold thousands."""

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_calls_in": (), "_calls": {}}

    @property
    def running(self) -> bool:
        return self.run.activity is not Activity.IDLE

    @property
    def is_waiting(self) -> bool:
        """The agent waits for the user's approval or answer."""
        return bool(self.approvals or self.questions)

    @property
    def title(self) -> str:
        return title_of(self.info.title, self.messages)

    def standing_events(self) -> list[events.Event]:
        """Return the events that set all that belongs to no message."""
        states = [value for value in vars(self).values() if isinstance(value, events.State | Elsewhere)]
        return [*states, *self.approvals.values(), *self.questions.values()]

    def index_of(self, key: str) -> int | None:
        place = self._places.get(key)
        return None if place is None else place - self._origin

    def message(self, key: str) -> Message | None:
        index = self.index_of(key)
        return None if index is None else self.messages[index]

    def call(self, key: str, call_id: str) -> ToolCall | None:
        message = self._reply(key)
        index = self._call_indexes(message).get(call_id)
        part = None if index is None else message.parts[index]
        return part if isinstance(part, ToolCall) else None

    def apply(self, event: events.Event) -> Change:
        match event:
            case events.Extend():
                return self._put(_extended(self._reply(event.key), event))
            case events.Put():
                return self._put(event.message)
            case events.PutCall():
                return self._put(self._with_call(self._reply(event.key), event.call))
            case events.PutResult():
                return self._put(self._receiver(event.result))
            case events.End():
                return self._put(_ended(self._reply(event.key), event))
            case Timing():
                self.timings[event.after] = event
                return Change({event.after})
            case TurnChanges():
                self.turn_changes[event.prompt] = event
                return Change({event.prompt})
            case TurnRequests():
                self.turn_requests[event.prompt] = event
                return Change({event.prompt})
            case Milestones():
                self.milestones[event.prompt] = event
                return Change({event.prompt})
            case Branches():
                self.branches[event.after] = event.links
                return Change({event.after})
            case events.Reset():
                self.messages = []
                self.turn_requests = {}
                self._places = {}
                self._origin = 0
                self.timings = {timing.after: timing for timing in event.timings}
                self._prepend(event.messages, event.has_earlier)
                return Change(removal=True, state=True)
            case events.Truncate():
                self._truncate(event.key)
                return Change(removal=True)
            case events.Insert():
                self._insert(event.message, event.before)
                return Change(removal=True)
            case events.Prepend():
                self._prepend((new for new in event.messages if new.key not in self._places), event.has_earlier)
            case Approval():
                self.approvals[event.id] = event
            case Questions():
                self.questions[event.id] = event
            case events.Resolve():
                self.questions.pop(event.id, None)
                self.approvals.pop(event.id, None)
            case _:
                # Each piece of state is held in the attribute that its tag names.
                setattr(self, str(event.__struct_config__.tag), event)
        return Change(state=True)

    def _reply(self, key: str) -> Message:
        return self.message(key) or Message(key, Role.ASSISTANT, ending=Ending.OPEN)

    def _call_indexes(self, message: Message) -> dict[str, int]:
        if message.parts is not self._calls_in:
            self._calls_in = message.parts
            self._calls = {part.id: index for index, part in enumerate(message.parts) if isinstance(part, ToolCall)}
        return self._calls

    def _with_call(self, message: Message, call: ToolCall) -> Message:
        message = with_part(message, self._call_indexes(message).setdefault(call.id, len(message.parts)), call)
        self._calls_in = message.parts
        return message

    def _put(self, message: Message) -> Change:
        index = self.index_of(message.key)
        if index is None:
            self._places[message.key] = self._origin + len(self.messages)
            self.messages.append(message)
            if message.role is Role.USER and self.plan.is_done:
                self.plan = Plan()
        else:
            self.messages[index] = message
        return Change({message.key})

    def _insert(self, message: Message, before: str) -> None:
        index = self.index_of(before)
        if index is None or message.key in self._places:
            self._put(message)
            return
        self.messages.insert(index, message)
        self._places.update({later.key: n for n, later in enumerate(self.messages[index:], self._origin + index)})

    def _prepend(self, messages: Iterable[Message], has_earlier: bool) -> None:
        added = list(messages)
        self._origin -= len(added)
        self._places.update({message.key: place for place, message in enumerate(added, self._origin)})
        self.messages[:0] = added
        self.has_earlier = has_earlier

    def _truncate(self, key: str) -> None:
        if (index := self.index_of(key)) is not None:
            for message in self.messages[index:]:
                del self._places[message.key]
                self.timings.pop(message.key, None)
            del self.messages[index:]

    def _receiver(self, result: ToolResult) -> Message:
        """Return the message that holds this result: its call's, else a new one."""
        for message in reversed(self.messages):
            for index, part in enumerate(message.parts):
                if isinstance(part, ToolCall) and part.id == result.call_id:
                    return with_part(message, index, with_result(part, result))
        return Message(f"result:{result.call_id}", Role.ASSISTANT, (result,), ending=Ending.CONTINUES)


def _extended(message: Message, event: events.Extend) -> Message:
    kind = Thinking if event.thinking else Text
    last = message.parts[-1] if message.parts else None
    if isinstance(last, Text | Thinking) and type(last) is kind:
        return with_part(message, len(message.parts) - 1, replace(last, text=last.text + event.text))
    return with_part(message, len(message.parts), kind(event.text))


def _ended(message: Message, event: events.End) -> Message:
    status = {Ending.ABORTED: ToolStatus.STOPPED, Ending.FAILED: ToolStatus.NO_RESULT}.get(event.ending)

    def settled(part: Part) -> Part:
        unfinished = isinstance(part, ToolCall) and part.status in UNFINISHED
        return replace(part, status=status) if unfinished and status else part

    return replace(message, parts=tuple(map(settled, message.parts)), ending=event.ending, error=event.error)
