"""What a turn used, as its agent reports at the end of it."""

from collections.abc import Callable

from msgspec.structs import replace

from loop_desktop.backends.acp.fields import Json, integer, objects, string
from loop_desktop.conversation.messages import Message, Request, Role
from loop_desktop.conversation.reducer import Conversation


def with_spending(
    conversation: Conversation, answer: Json, cost_before: float | None, model_of: Callable[[str], str] = str
) -> Message | None:
    """Return the turn's last reply with one request that stands for all of the turn's."""
    spoken = (message for message in reversed(conversation.messages) if message.role is not Role.NOTICE)
    reply = next(spoken, None)
    if reply is None or reply.role is Role.USER:
        return None

    def tokens(name: str) -> int:
        return max(0, integer(answer, "usage", name) or 0)

    models = (option for option in conversation.options.options if option.category == "model")
    # The option may only say "default". Where the agent names the models that it used, the main one comes first.
    used = (string(entry, "model") for entry in objects(answer, "_meta", "quota", "model_usage"))
    model = next(used, "") or next((model_of(option.current) for option in models if option.current != "default"), "")
    cached = tokens("cachedReadTokens") + tokens("cachedWriteTokens")
    output = tokens("outputTokens")
    # Agents differ on whether the input includes the cache, and the output the reasoning. The total tells.
    if tokens("totalTokens") == tokens("inputTokens") + cached + output + tokens("thoughtTokens"):
        output += tokens("thoughtTokens")
    uncached = max(0, tokens("totalTokens") - cached - output) if tokens("totalTokens") else tokens("inputTokens")
    usage = conversation.usage
    cost = (usage.cost or 0) - (cost_before or 0) if usage.currency == "USD" else 0
    request = Request(
        model=model,
        time=reply.time,
        input=uncached,
        cache_read=tokens("cachedReadTokens"),
        cache_write=tokens("cachedWriteTokens"),
        output=output,
        cost=cost if cost > 0 else None,
    )
    if request == Request(time=reply.time):
        return None
    return replace(reply, requests=(*reply.requests, request))
