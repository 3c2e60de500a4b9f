"""What the user typed while Claude Code was working. Some versions record it only as it passes through a queue."""

from collections import deque

from loop_desktop.backends.transcripts.claude_code_text import classify, without_context
from loop_desktop.conversation.messages import Part, Text

_TASK_EVENT = '{"task_id"'


class TypedAhead:
    def __init__(self) -> None:
        self._waiting: deque[list[Part]] = deque()

    def apply(self, operation: object, parts: list[Part]) -> list[Part]:
        """Return the prompt that this operation hands to the running turn, if any."""
        if operation == "enqueue":
            self._waiting.append(parts)
        elif operation == "popAll":
            self._waiting.clear()
        elif operation in ("dequeue", "remove") and self._waiting:
            taken = parts if parts and parts in self._waiting else self._waiting[0]
            self._waiting.remove(taken)
            # What is dequeued starts a turn, and has a record of its own.
            if operation == "remove":
                return _typed(taken)
        return []

    def forget(self, text: str) -> None:
        """A prompt that still waits here has been shown from another record."""
        for parts in self._waiting:
            if _text(_typed(parts)) == text.strip():
                parts.clear()
                return


def _typed(parts: list[Part]) -> list[Part]:
    kept = [kept for part in parts if (kept := without_context(part))]
    text = _text(kept)
    if classify(text) or text.startswith(_TASK_EVENT):
        return []
    return kept


def _text(parts: list[Part]) -> str:
    return "\n".join(part.text for part in parts if isinstance(part, Text)).strip()
