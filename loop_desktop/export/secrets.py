"""Masking a chat's secrets before it is exported."""

from msgspec.structs import replace

from loop_desktop.conversation.masking import Masker
from loop_desktop.conversation.messages import Message, Part, Thinking, ToolCall
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.language import plural


def mask_secrets(conversation: Conversation, *, tools: bool, thinking: bool) -> int:
    """Mask a conversation that was read only to be exported, and return how many secrets the export would have held."""
    masker = Masker()
    shown: set[str] = set()

    def masked_part(part: Part) -> Part:
        is_left_out = (isinstance(part, ToolCall) and not tools) or (isinstance(part, Thinking) and not thinking)
        if not is_left_out:
            return masker.data(part)
        if isinstance(part, ToolCall):
            masker.data((part.target, part.proposal, part.questions))
            part = replace(part, result=part.result and replace(part.result, rest=()))
        shown.update(masker.masked)
        part = masker.data(part)
        masker.masked.clear()
        return part

    def masked(message: Message) -> Message:
        return replace(masker.data(replace(message, parts=())), parts=tuple(map(masked_part, message.parts)))

    conversation.messages[:] = map(masked, conversation.messages)
    if masker.recognised:
        # A secret may have been said before the line that shows it to be one.
        conversation.messages[:] = map(masked, conversation.messages)
    conversation.info = replace(conversation.info, title=masker.text(conversation.info.title))
    conversation.plan = masker.data(conversation.plan)
    return len(shown | masker.masked)


def masked_in_words(count: int) -> str:
    return plural(count, "{n} secret was masked.", "{n} secrets were masked.")
