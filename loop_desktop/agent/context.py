"""How full the model's context is, and which messages a compaction keeps."""

import json
import math
from collections.abc import Sequence

from loop_desktop.agent.history import Message, PromptEntry, ReplyEntry, Result

SUMMARY_SECONDS = 300
THRESHOLD = 0.9
_SUMMARY_WORDS = 2000
_MOST_KEPT = 20_000
_OVERHEAD = 16
_IMAGE = 1200


def text_tokens(text: str) -> int:
    others = [] if text.isascii() else [c for c in text if not c.isascii()]
    return math.ceil((len(text) - len(others)) / 4) + sum(1 if c < "\u0800" else 2 for c in others)


def block_tokens(text: str) -> int:
    return text_tokens(text) + _OVERHEAD if text else 0


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def prompt_text(prompt: PromptEntry) -> str:
    skills = (f'<skill name="{name}">\n{body}\n</skill>\n\n' for name, body in prompt.skills.items())
    return "".join(skills) + prompt.text + prompt.note


def message_tokens(message: Message) -> int:
    if isinstance(message, PromptEntry):
        return _OVERHEAD + text_tokens(prompt_text(message)) + _IMAGE * len(message.images)
    if isinstance(message, Result):
        block = compact_json({"type": "text", "text": message.text})
        return _OVERHEAD + text_tokens(block + message.name + message.call)
    blocks = (compact_json({"type": part.kind, "text": part.text}) + part.name + part.id for part in message.parts)
    return _OVERHEAD + sum(map(text_tokens, blocks))


def output_cap(window: int) -> int:
    return min(window // 4, 32_000)


def input_limit(window: int) -> int:
    return max(0, window - output_cap(window) - min(math.ceil(window * 0.05), 4096))


def summary_words(window: int | None) -> int:
    """A limit in tokens would count the model's reasoning too, so the length is only asked for."""
    return min(_SUMMARY_WORDS, (window or 10**6) // 16)


def first_kept(messages: Sequence[Message], window: int | None, *, newest_only: bool = False) -> int:
    """Return how many leading messages a summary would replace: 0 when there is nothing to compact."""
    budget = 0 if newest_only else min(max((window or 0) // 5, 256), _MOST_KEPT)
    turns = [i for i, message in enumerate(messages) if isinstance(message, PromptEntry) and not message.steers] or [0]
    kept = _earliest_within(budget, turns, messages)
    steps = [i for i in range(turns[-1], len(messages)) if isinstance(messages[i], ReplyEntry)]
    newest_turn = sum(map(message_tokens, messages[steps[0] :])) if steps else 0
    # Without a known window, a turn of ordinary length stays whole if earlier ones can go instead.
    if newest_turn <= (_MOST_KEPT if kept and not window else budget):
        return kept
    if len(steps) > 1:
        return _earliest_within(budget, steps[1:], messages)
    if not kept and isinstance(messages[-1], Result):
        return len(messages)
    return kept


def _earliest_within(budget: int, starts: list[int], messages: Sequence[Message]) -> int:
    """Return the earliest start from which the rest fits the budget, or else the last."""
    kept = starts[-1]
    spent = sum(map(message_tokens, messages[kept:]))
    for start in reversed(starts[:-1]):
        spent += sum(map(message_tokens, messages[start:kept]))
        if spent > budget:
            break
        kept = start
    return kept


def summary_request(previous: str, messages: Sequence[Message], most_tokens: float) -> PromptEntry:
    """Set out the messages as plain text, shortening the longest and then dropping the oldest until they fit."""
    lines = []
    for message in messages:
        if isinstance(message, ReplyEntry):
            lines += [f"Assistant {part.name}: {part.text}" for part in message.parts if part.kind != "thinking"]
        elif isinstance(message, Result):
            lines.append(f"Result of {message.name}, {message.outcome}: {message.text}")
        else:
            lines.append(f"User: {prompt_text(message)}")
    room = most_tokens - text_tokens(previous) - 200
    half = max(map(len, lines)) // 2
    while half > 20 and sum(map(text_tokens, lines)) > room:
        half = half * 3 // 4
        lines = [line if len(line) <= 2 * half + 7 else f"{line[:half]} [...] {line[-half:]}" for line in lines]
    while len(lines) > 2 and sum(map(text_tokens, lines)) > room:
        del lines[1 : 2 + len(lines) // 10]
    return PromptEntry("\n\n".join([f"<previous_summary>{previous}</previous_summary>\n<chat>", *lines, "</chat>"]))
