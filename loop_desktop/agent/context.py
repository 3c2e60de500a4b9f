"""How full the model's context is, and which rounds a compaction keeps."""

import json
import math
from collections.abc import Sequence

from loop_desktop.agent.history import Message, Prompt, Reply, Result

SUMMARY_TOKENS = 4096
SUMMARY_SECONDS = 120
THRESHOLD = 0.9
_OVERHEAD = 16
_IMAGE = 1200


def text_tokens(text: str) -> int:
    others = [] if text.isascii() else [c for c in text if not c.isascii()]
    return math.ceil((len(text) - len(others)) / 4) + sum(1 if c < "\u0800" else 2 for c in others)


def block_tokens(text: str) -> int:
    return text_tokens(text) + _OVERHEAD if text else 0


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def prompt_text(prompt: Prompt) -> str:
    skills = (f'<skill name="{name}">\n{body}\n</skill>\n\n' for name, body in prompt.skills.items())
    return "".join(skills) + prompt.text + prompt.note


def message_tokens(message: Message) -> int:
    if isinstance(message, Prompt):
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


def first_kept(messages: Sequence[Message], window: int | None, *, newest_only: bool = False) -> int:
    """Return how many leading messages a summary would replace: 0 when there is nothing to compact."""
    budget = min(max((window or 0) // 5, 256), 20_000)
    starts = [i for i, message in enumerate(messages) if isinstance(message, Prompt)]
    kept = starts.pop() if starts else 0
    spent = sum(map(message_tokens, messages[kept:]))
    if not newest_only:
        for start in reversed(starts):
            spent += sum(map(message_tokens, messages[start:kept]))
            if spent > budget:
                break
            kept = start
    return kept


def summary_request(previous: str, messages: Sequence[Message], window: int | None) -> Prompt:
    """Set out the rounds as plain text, shortening the longest until the request fits the window."""
    lines = []
    for message in messages:
        if isinstance(message, Reply):
            lines += [f"Assistant {part.name}: {part.text}" for part in message.parts if part.kind != "thinking"]
        elif isinstance(message, Result):
            lines.append(f"Result of {message.name}, {message.outcome}: {message.text}")
        else:
            lines.append(f"User: {prompt_text(message)}")
    if window:
        room = input_limit(window) * THRESHOLD - text_tokens(previous) - 200
    else:
        room = math.inf
    half = max(map(len, lines)) // 2
    while half > 20 and sum(map(text_tokens, lines)) > room:
        half = half * 3 // 4
        lines = [line if len(line) <= 2 * half + 7 else f"{line[:half]} [...] {line[-half:]}" for line in lines]
    return Prompt("\n\n".join([f"<previous_summary>{previous}</previous_summary>\n<chat>", *lines, "</chat>"]))
