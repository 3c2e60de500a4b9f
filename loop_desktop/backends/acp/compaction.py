"""Following a compaction, which the user asked for or the agent began in the middle of a turn."""

from collections.abc import Callable

from msgspec.structs import replace

from loop_desktop.backends.acp.fields import Json, objects, string, text_of
from loop_desktop.backends.acp.replies import new_key
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.events import Put
from loop_desktop.conversation.messages import Message, Notice, Role, Text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.clock import now_ms


class CompactionMarker:
    """One compaction's summary, and the row that marks it. `end_reply` ends the message that is being streamed."""

    def __init__(self, conversation: Conversation, emit: Emit, end_reply: Callable[[], None]) -> None:
        self.summary = ""
        self._conversation = conversation
        self._emit = emit
        self._end_reply = end_reply
        self._key = ""
        self._is_context_measured = False

    def add_text(self, text: str) -> None:
        self.summary += text

    def take_summary(self, update: Json) -> None:
        self.summary = text_of(objects(update, "summary")) or string(update, "summary") or self.summary

    def note_measured(self) -> None:
        """The agent has said how full the context is since this began, so the figure is not stale."""
        self._is_context_measured = True

    def mark(self) -> None:
        """Show that it has happened. An agent may say so more than once."""
        if not self._key:
            self._end_reply()
            self._key = new_key()
        parts = (Text(self.summary),) if self.summary.strip() else ()
        self._emit(Put(Message(self._key, Role.NOTICE, parts, now_ms(), notice=Notice.COMPACTION)))
        if not self._is_context_measured:
            self._emit(replace(self._conversation.usage, context_tokens=None, breakdown=()))
