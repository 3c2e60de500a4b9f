"""Correcting a turn that we watched from the agent's own record of it.

The live stream is the richer of the two, so only what it is known to get wrong is taken over: how a call ended,
work that it left out, a final answer that it never sent, and a sub-agent's words that ran into the reply.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from loop_desktop.conversation.messages import (
    Ending,
    Message,
    Role,
    Text,
    ToolCall,
    ToolKind,
    ToolStatus,
    source_text,
)

_ADDED = "mended:"
_WORK = ToolKind.COMMAND, ToolKind.EDIT, ToolKind.WRITE
_ENDED = ToolStatus.SUCCESS, ToolStatus.ERROR


def was_added(message: Message) -> bool:
    """Tell whether a message holds calls that only the agent's own record had."""
    return message.key.startswith(_ADDED)


def mended(live: Sequence[Message], saved: Sequence[Message], *, mixes_voices: bool = False) -> list[Message]:
    """Return a turn's messages as they should be. Those that were right are the same objects.

    An agent that `mixes_voices` streams its sub-agents' words as its own.
    """
    twins, missing = _paired(list(_calls(live)), list(_calls(saved)))
    messages = [_with_outcomes(message, twins) for message in live]
    if mixes_voices and any(call.kind is ToolKind.TASK for call in _calls(saved)):
        messages = _without_strangers_words(messages, saved)
    live_ids = {twin.id: call_id for call_id, twin in twins.items()}
    place = 0
    for message in saved:
        for part in message.parts:
            if isinstance(part, Text) and message.role is not Role.NOTICE:
                place = _after_text(messages, place, part.text)
            elif isinstance(part, ToolCall) and part.id in live_ids:
                place = max(place, _after_call(messages, live_ids[part.id]))
            elif isinstance(part, ToolCall) and part.id in missing:
                place = _insert(messages, place, part)
    return messages + _unsent_answer(messages, saved)


def _calls(messages: Sequence[Message]) -> Iterator[ToolCall]:
    return (part for message in messages for part in message.parts if isinstance(part, ToolCall))


def _paired(live: list[ToolCall], saved: list[ToolCall]) -> tuple[dict[str, ToolCall], set[str]]:
    """Return each live call's saved twin by the live id, and the ids of the saved work that has no live call."""
    unpaired = {call.id: call for call in saved}
    twins = {call.id: unpaired.pop(call.id) for call in live if call.id in unpaired}
    strangers = []
    for call in live:
        if call.id not in twins:
            alike = (other for other in unpaired.values() if call.target and other.target.endswith(call.target))
            if twin := next((other for other in alike if other.kind is call.kind), None):
                twins[call.id] = unpaired.pop(twin.id)
            else:
                strangers.append(call)
    # A live call without a twin may be any of the rest, which would then be shown twice.
    if any(call.kind in (*_WORK, ToolKind.READ, ToolKind.SEARCH) for call in strangers):
        return twins, set()
    return twins, {call.id for call in unpaired.values() if call.kind in _WORK and call.result}


def _with_outcomes(message: Message, twins: dict[str, ToolCall]) -> Message:
    parts = list(message.parts)
    for index, part in enumerate(parts):
        if isinstance(part, ToolCall) and part.id in twins:
            parts[index] = _with_outcome(part, twins[part.id])
    return _with_parts(message, tuple(parts))


def _with_parts(message: Message, parts: tuple[object, ...]) -> Message:
    return message if parts == message.parts else replace(message, parts=parts)


def _with_outcome(call: ToolCall, twin: ToolCall) -> ToolCall:
    is_doubtful = call.status in (ToolStatus.SUCCESS, ToolStatus.NO_RESULT) and not (call.questions or call.proposal)
    if not is_doubtful or twin.result is None or twin.status not in _ENDED or twin.status is call.status:
        return call
    result = replace(twin.result, call_id=call.id)
    if call.result and call.result.text:
        result = replace(call.result, is_error=result.is_error, exit_code=result.exit_code)
    return replace(call, status=twin.status, result=result)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _holds_in_order(whole: str, wanted: str) -> bool:
    rest = iter(_squeezed(whole))
    return all(character in rest for character in _squeezed(wanted))


def _without_strangers_words(live: list[Message], saved: Sequence[Message]) -> list[Message]:
    """Cut each text down to the saved ones that it holds. Nothing is cut unless all of those are found."""
    wanted = [source_text(message) for message in saved if message.role is Role.ASSISTANT]
    wanted = [text for text in wanted if text.strip()]
    is_saved_whole = saved[-1].ending is Ending.DONE and source_text(saved[-1])
    if not is_saved_whole or any(message.ending in (Ending.FAILED, Ending.ABORTED) for message in live):
        return live
    cut = []
    for message in live:
        heard = source_text(message)
        texts = [part for part in message.parts if isinstance(part, Text)]
        if message.role is Role.ASSISTANT and len(texts) == 1:
            own = ""
            while wanted and _holds_in_order(heard, own + wanted[0]):
                own = f"{own}\n\n{wanted.pop(0)}".lstrip("\n")
            if _squeezed(own) != _squeezed(heard):
                parts = tuple(Text(own) if part is texts[0] else part for part in message.parts)
                message = _with_parts(message, parts)
        cut.append(message)
    return live if wanted else cut


def _after_text(messages: list[Message], place: int, text: str) -> int:
    words = _squeezed(text)
    holding = (n for n in range(place, len(messages)) if words and words == _squeezed(source_text(messages[n])))
    return next(holding, place - 1) + 1


def _after_call(messages: list[Message], call_id: str) -> int:
    return 1 + next(n for n, message in enumerate(messages) if any(call.id == call_id for call in _calls([message])))


def _insert(messages: list[Message], place: int, call: ToolCall) -> int:
    """Put a call before the message at `place`, in the batch that may be there. Return the place after it."""
    place = max(place, 1)
    before = messages[place - 1]
    if before.parts and isinstance(before.parts[-1], ToolCall):
        messages[place - 1] = replace(before, parts=(*before.parts, call))
        return place
    messages.insert(place, Message(f"{_ADDED}{before.key}", Role.ASSISTANT, (call,), before.time, Ending.CONTINUES))
    return place + 1


def _unsent_answer(live: list[Message], saved: Sequence[Message]) -> list[Message]:
    """Copilot's answer in autopilot is only a call's argument while it runs."""
    if not saved or saved[-1].role is not Role.ASSISTANT or saved[-1].ending is not Ending.DONE:
        return []
    last = live[-1]
    answer = source_text(saved[-1])
    ends_in_call = last.ending is Ending.DONE and bool(last.parts) and isinstance(last.parts[-1], ToolCall)
    has_plan = any(isinstance(part, Text) and part.verdict for part in saved[-1].parts)
    if not ends_in_call or has_plan or _squeezed(answer) in _squeezed("".join(map(source_text, live))):
        return []
    return [Message(f"{last.key}:answer", Role.ASSISTANT, (Text(answer),), saved[-1].time)]
