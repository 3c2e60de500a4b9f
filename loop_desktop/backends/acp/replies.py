"""Cuts an agent's stream of text, thoughts and calls into messages."""

import os

from msgspec.structs import replace

from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.events import End, Extend, Put
from loop_desktop.conversation.messages import Ending, Message, Notice, Part, Role, Text, Thinking, with_part
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.clock import now_ms


def new_key() -> str:
    return os.urandom(6).hex()


def note(text: str) -> Message:
    """Return a few words of ours for the timeline, which are not Markdown."""
    return Message(new_key(), Role.NOTICE, (Text(text),), now_ms(), notice=Notice.NOTE)


class Replies:
    """A message is thinking, then text, then calls. Text waits for `flush`, so that a burst is few events."""

    def __init__(self, conversation: Conversation, emit: Emit) -> None:
        self.has_content = False
        """This turn has had text or a call."""
        self.latest_text = ""
        """The agent's id for the latest text since the latest prompt."""
        self.ends_in_text = False
        self._conversation = conversation
        self._emit = emit
        self._live = False
        self._key = ""
        self._batch = ""
        self._blank = ""
        self._text_id: str | None = None
        self._thought: tuple[str, int] | None = None
        self._waiting: list[str] = []

    def begin(self) -> None:
        self.cut()
        self._live = True
        self.has_content = False
        self.latest_text = ""

    def count_as_answered(self) -> None:
        """A row that is no reply is this turn's answer."""
        self.has_content = True

    def begin_prompt(self) -> None:
        """A prompt follows, in this turn or as the start of the next."""
        self.cut()
        self.latest_text = ""

    def finish(self, ending: Ending, error: str = "") -> None:
        self._end_thought()
        self.flush(whole=True)
        if not self._key and ending is not Ending.DONE:
            self._open()
        if self._key:
            self._drop_text_that_repeats(error)
            self._emit(End(self._key, ending, error))
        self._live = False

    def cut(self) -> None:
        """End the current message; whatever comes next begins another."""
        self._end_thought()
        self.flush(whole=True)
        if self._key and self._live:
            self._emit(End(self._key, Ending.CONTINUES))
        self._key = ""
        self._batch = ""
        self._blank = ""
        self._text_id = None

    def text(self, text: str, message_id: str) -> None:
        if self._batch or message_id != self._text_id:
            if not text.strip():
                self._blank += text
                return
            text = self._blank + text
            if self._text_id is not None or self._key in ("", self._batch):
                self.cut()
                self._open()
            self._batch = ""
            self._blank = ""
            self._text_id = message_id
            self.latest_text = message_id
            self.ends_in_text = True
            self.has_content = True
        self._end_thought()
        self._waiting.append(text)

    def thought(self, text: str, message_id: str) -> None:
        if self._thought is None or self._thought[0] != message_id:
            if not (text := text.lstrip("\n")):
                return
            if self._thought:
                text = "\n\n" + text
            elif self._key in ("", self._batch) or self._text_id not in (None, message_id):
                batch = self._batch
                self.cut()
                self._open()
                # Thinking never splits a batch: the next call still joins it.
                self._batch = batch
            else:
                self.flush(whole=True)
            self._thought = message_id, self._thought[1] if self._thought else now_ms()
        self._waiting.append(text)

    def attach(self, part: Part) -> None:
        self.cut()
        self._open(part)
        self.has_content = True

    def batch(self) -> str:
        """Return the key of the message that takes the next call."""
        self._end_thought()
        self.flush(whole=True)
        if not self._key:
            self._open()
        self._batch = self._batch or self._key
        self.ends_in_text = False
        self.has_content = True
        return self._batch

    def abandon(self, message_id: str, error: str) -> None:
        if message_id == self._text_id:
            live = self._live
            self.finish(Ending.FAILED, error)
            self.cut()
            self._live = live

    def flush(self, *, whole: bool = False) -> None:
        if not self._waiting:
            return
        text = "".join(self._waiting)
        self._waiting = []
        if not text.isascii():
            # JavaScript agents cut their chunks between the halves of a surrogate pair.
            if not whole and "\ud800" <= text[-1] <= "\udbff":
                self._waiting = [text[-1]]
                text = text[:-1]
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if text:
            self._emit(Extend(self._key, text, self._thought is not None))

    def _drop_text_that_repeats(self, error: str) -> None:
        """Claude Code sends a refusal, such as that of a usage limit, first as text and then as the error."""
        message = self._conversation.message(self._key)
        last = message.parts[-1] if message and message.parts else None
        if error and message and isinstance(last, Text) and last.text.strip() == error.strip():
            self._emit(Put(replace(message, parts=message.parts[:-1])))

    def _open(self, *parts: Part) -> None:
        self._key = new_key()
        self._emit(Put(Message(self._key, Role.ASSISTANT, parts, now_ms(), Ending.OPEN if self._live else Ending.DONE)))

    def _end_thought(self) -> None:
        if self._thought is None:
            return
        self.flush(whole=True)
        duration = now_ms() - self._thought[1]
        self._thought = None
        message = self._conversation.message(self._key)
        last = message.parts[-1] if message and message.parts else None
        if message and isinstance(last, Thinking):
            self._emit(Put(with_part(message, len(message.parts) - 1, replace(last, duration_ms=duration))))
