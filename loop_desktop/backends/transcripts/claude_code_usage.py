"""The tokens of Claude Code's replies. Every line of a reply repeats them, and later lines may give more."""

import msgspec
from msgspec.structs import replace

from loop_desktop.backends.transcripts.records import Count
from loop_desktop.conversation.messages import Request


class _Lifetimes(msgspec.Struct, gc=False):
    ephemeral_1h_input_tokens: Count = 0


class SavedUsage(msgspec.Struct, gc=False):
    type: str | None = None
    model: str | None = None
    speed: str | None = None
    input_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    output_tokens: Count = 0
    cache_creation: _Lifetimes | None = None
    iterations: "list[SavedUsage] | None" = None


def requests_of(usage: SavedUsage | None, model: str, reply_id: str, time: int | None) -> tuple[Request, ...]:
    """Return a reply's request, then those of its advisors, which its own figures leave out."""
    if usage is None:
        return (Request(model, time, provider="anthropic", id=reply_id),) if model else ()
    own = _request(usage, model, reply_id, time)
    if not usage.iterations:
        return (own,)
    advice = [step for step in usage.iterations if step.type == "advisor_message"]
    return own, *(_request(step, step.model or "", f"{reply_id}:{n}", time) for n, step in enumerate(advice))


def largest(earlier: tuple[Request, ...], later: tuple[Request, ...]) -> tuple[Request, ...]:
    """Join what two lines of one reply say."""
    if not earlier or not later:
        return earlier or later
    first = earlier[0]
    last = later[0]
    own = replace(
        first,
        input=max(first.input, last.input),
        cache_read=max(first.cache_read, last.cache_read),
        cache_write=max(first.cache_write, last.cache_write),
        output=max(first.output, last.output),
        cache_write_1h=max(first.cache_write_1h, last.cache_write_1h),
        service=first.service or last.service,
    )
    return own, *(later[1:] or earlier[1:])


def _request(usage: SavedUsage, model: str, reply_id: str, time: int | None) -> Request:
    return Request(
        model,
        time,
        usage.input_tokens or 0,
        usage.cache_read_input_tokens or 0,
        usage.cache_creation_input_tokens or 0,
        usage.output_tokens or 0,
        None,
        "anthropic",
        reply_id,
        (usage.cache_creation and usage.cache_creation.ephemeral_1h_input_tokens) or 0,
        service="fast" if usage.speed == "fast" else "",
    )
