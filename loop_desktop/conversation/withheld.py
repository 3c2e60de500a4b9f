"""Long output and pictures that a page of a chat leaves in the core until somebody looks at them."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from loop_desktop.conversation.messages import UNFINISHED, Message, Part, ToolCall


def without_bulk(message: Message) -> Message:
    if not any(map(_is_bulky, message.parts)):
        return message
    return replace(message, parts=tuple(map(_lightened, message.parts)))


def is_withheld(part: Part) -> bool:
    return isinstance(part, ToolCall) and bool(part.result and part.result.withheld)


def withheld_calls(messages: Iterable[Message]) -> Iterator[tuple[str, str]]:
    """Yield the message's key and the id of each call whose result is not all here."""
    for message in messages:
        for part in message.parts:
            if isinstance(part, ToolCall) and is_withheld(part):
                yield message.key, part.id


def _is_bulky(part: Part) -> bool:
    if not isinstance(part, ToolCall) or part.result is None or part.status in UNFINISHED:
        return False
    return bool(part.result.rest or part.result.images)


def _lightened(part: Part) -> Part:
    if not (isinstance(part, ToolCall) and part.result and _is_bulky(part)):
        return part
    frames = tuple(replace(image, data="") for image in part.result.images)
    return replace(part, result=replace(part.result, rest=(), images=frames, withheld=True))
