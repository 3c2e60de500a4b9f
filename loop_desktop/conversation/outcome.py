"""How a conversation's latest turn has ended."""

from collections.abc import Sequence

from loop_desktop.conversation.messages import Ending, Message, Role, Text, ToolCall
from loop_desktop.conversation.reducer import Conversation


def latest_replies(messages: Sequence[Message]) -> list[Message]:
    replies: list[Message] = []
    for message in reversed(messages):
        if message.role is Role.USER:
            break
        if message.role is Role.ASSISTANT:
            replies.append(message)
    return replies[::-1]


def final_reply(messages: Sequence[Message]) -> str:
    """Return what the agent wrote after its last tool call."""
    texts: list[str] = []
    for part in reversed([part for message in latest_replies(messages) for part in message.parts]):
        if isinstance(part, Text):
            texts.append(part.text.strip())
        elif isinstance(part, ToolCall) and texts:
            break
    return "\n\n".join(filter(None, reversed(texts)))


def failure_in(conversation: Conversation) -> str:
    errors = [reply.error for reply in latest_replies(conversation.messages)[-1:] if reply.ending is Ending.FAILED]
    return " ".join(filter(None, [conversation.problem.text, *errors]))


def was_stopped(conversation: Conversation) -> bool:
    return any(reply.ending is Ending.ABORTED for reply in latest_replies(conversation.messages)[-1:])
