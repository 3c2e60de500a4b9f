"""Events as they are written to a journal and sent to a client: what has grown is not repeated."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from loop_desktop.conversation import events
from loop_desktop.conversation.messages import Message, Part, ToolCall, ToolResult, Value
from loop_desktop.conversation.output import decoded, grown, growth
from loop_desktop.conversation.reducer import Conversation

_PIECES_TO_A_LINE = 16


class Growth(Value, frozen=True, tag="growth"):
    """More of a call's output or streamed arguments, which saves writing the whole call again."""

    key: str
    call_id: str
    output: str = ""
    arguments: str = ""
    call: ToolCall | None = None
    """The call without its output, if more than that has changed."""


class Revision(Value, frozen=True, tag="revision"):
    """A message of which everything but the parts has changed, which saves writing those again."""

    message: Message


Record = events.Event | Growth | Revision


def records_of(event: events.Event) -> Iterator[Record]:
    """Yield an event as it is written: the `rest` of an output follows it as growth."""
    if type(event) is events.Put and not any(map(_has_rest, event.message.parts)):
        yield event
        return
    long: list[tuple[str, ToolResult]] = []

    def shortened(key: str, part: Part) -> Part:
        if isinstance(part, ToolCall) and part.result and part.result.rest:
            long.append((key, replace(part.result, call_id=part.id)))
            return replace(part, result=replace(part.result, rest=()))
        return part

    yield with_parts(event, shortened)
    for key, result in long:
        for start in range(0, len(result.rest), _PIECES_TO_A_LINE):
            yield Growth(key, result.call_id, decoded(b"".join(result.rest[start : start + _PIECES_TO_A_LINE])))


def growth_of(event: events.PutCall, old: ToolCall | None) -> Growth | None:
    """Return what a call has gained since it was `old`, or None if it must be given whole."""
    call = event.call
    if old is None:
        return None
    if old.result and call.result and (added := growth(old.result, call.result)) is not None:
        bare = _without_output(call)
        if _without_output(old) == bare:
            return Growth(event.key, call.id, output=added)
        return Growth(event.key, call.id, output=added, call=bare)
    if not (isinstance(old.arguments, str) and isinstance(call.arguments, str)):
        return None
    if call.arguments.startswith(old.arguments) and replace(old, arguments=call.arguments) == call:
        return Growth(event.key, call.id, arguments=call.arguments[len(old.arguments) :])
    return None


def revision_of(event: events.Put, old: Message | None) -> Revision | None:
    """Return a message without its parts, if those are still the `old` one's and hold calls."""
    message = event.message
    if old and old.parts is message.parts and any(type(part) is ToolCall for part in old.parts):
        return Revision(replace(message, parts=()))
    return None


def event_of(record: Record, conversation: Conversation) -> events.Event | None:
    """Return the event that a record stands for, or None if the conversation lacks what it builds on."""
    if isinstance(record, Growth):
        call = conversation.call(record.key, record.call_id)
        return events.PutCall(record.key, _grown(call, record)) if call else None
    if isinstance(record, Revision):
        old = conversation.message(record.message.key)
        return events.Put(replace(record.message, parts=old.parts)) if old else None
    return record


def _has_rest(part: Part) -> bool:
    return type(part) is ToolCall and part.result is not None and bool(part.result.rest)


def _without_output(call: ToolCall) -> ToolCall:
    return replace(call, result=call.result and replace(call.result, text="", rest=()))


def with_parts(event: events.Event, change: Callable[[str, Part], Part]) -> events.Event:
    def changed(message: Message) -> Message:
        return replace(message, parts=tuple([change(message.key, part) for part in message.parts]))

    match event:
        case events.PutCall():
            return replace(event, call=change(event.key, event.call))
        case events.Put() | events.Insert():
            return replace(event, message=changed(event.message))
        case events.Reset() | events.Prepend():
            return replace(event, messages=tuple(map(changed, event.messages)))
    return event


def _grown(call: ToolCall, more: Growth) -> ToolCall:
    is_withheld = bool(call.result and call.result.withheld)
    if more.output and call.result and not is_withheld:
        call = replace(call, result=grown(call.result, more.output))
    if more.arguments and isinstance(call.arguments, str):
        call = replace(call, arguments=call.arguments + more.arguments)
    if more.call and more.call.result and call.result:
        result = replace(more.call.result, text=call.result.text, rest=call.result.rest, withheld=is_withheld)
        call = replace(more.call, result=result)
    return call
