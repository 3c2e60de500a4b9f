"""Writes a chat's journal, a few times a second while anything changes."""

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec.structs import replace

from loop_desktop.backends.acp.journal import (
    TORN,
    JournalHeader,
    JournalSummary,
    Line,
    encode,
    snapshot,
    without_own_secrets,
)
from loop_desktop.conversation.events import Event, Extend, Put, PutCall, Resolve
from loop_desktop.conversation.messages import ToolCall
from loop_desktop.conversation.records import Record, Revision, growth_of, records_of, revision_of
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.conversation.state import Approval, Background, Info, Loading, Problem, Questions, Run, Timing
from loop_desktop.host.atomic import write_atomically
from loop_desktop.host.errors import reason
from loop_desktop.host.keys import unfinished_key, without_keys

DELAY_SECONDS = 0.4
_WORTH_KEEPING = 64 * 1024
_LOOK_BACK = 64


class Recorder:
    """Nothing is written before `begin`, so a chat that is only looked at leaves no file and changes none."""

    def __init__(
        self, path: Path, header: JournalHeader, conversation: Conversation, changed: Callable[[], None]
    ) -> None:
        self.path = path
        self.failure = ""
        """Why the last write failed; `changed` is called when this changes. Writing then waits for `flush`."""
        self.has_written = False
        self._header = header
        self._conversation = conversation
        self._changed = changed
        self._pending: list[Event | Revision] = []
        self._written_calls: dict[str, ToolCall] = {}
        self._begun = False
        self._timer: asyncio.TimerHandle | None = None

    def begin(self) -> None:
        self._begun = True
        self.flush()

    def add(self, event: Event) -> None:
        if isinstance(event, Run | Problem | Loading | Approval | Questions | Resolve | Background) or self.failure:
            return
        pending = self._pending
        last = pending[-1] if pending else None
        if isinstance(event, Extend) and isinstance(last, Extend) and replace(last, text="") == replace(event, text=""):
            pending[-1] = replace(last, text=last.text + event.text)
        elif isinstance(event, PutCall) and (index := self._superseded(event)) is not None:
            pending[index] = event
        elif isinstance(event, Put):
            pending.append(revision_of(event, self._conversation.message(event.message.key)) or event)
        else:
            pending.append(event)
        if self._begun and not self._timer:
            self._timer = asyncio.get_running_loop().call_later(DELAY_SECONDS, self._flush_whole_keys)

    def flush(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if not self._begun or not (self._pending or self.failure):
            return
        pending = self._pending
        self._pending = []
        failure = ""
        try:
            self._write(pending)
            self.has_written = True
        except OSError as error:
            failure = reason(error)
        if failure != self.failure:
            self.failure = failure
            self._changed()

    async def sync(self) -> None:
        """Flush, and have it survive a power cut too."""
        self.flush()
        if self._begun:
            await asyncio.to_thread(_sync, self.path)

    def _flush_whole_keys(self) -> None:
        """Flush all but what may be the start of a key, since one that is split between two lines is not masked."""
        last = self._pending[-1] if self._pending else None
        held = unfinished_key(without_keys(last.text)) if isinstance(last, Extend) else 0
        # A file that has gone is written anew from the conversation, which has that text already.
        if not (isinstance(last, Extend) and held and self.path.exists()):
            self.flush()
            return
        self._pending[-1] = replace(last, text=last.text[:-held])
        self.flush()
        self._pending.append(replace(last, text=last.text[-held:]))

    def _superseded(self, event: PutCall) -> int | None:
        for index in reversed(range(len(self._pending))[-_LOOK_BACK:]):
            earlier = self._pending[index]
            if not isinstance(earlier, PutCall):
                break
            if earlier.call.id == event.call.id:
                return index
        return None

    def _write(self, pending: Sequence[Event | Revision]) -> None:
        exists = self.path.is_file() and self.path.stat().st_size > 0
        if self.failure or not exists:
            pending = snapshot(self._conversation, replacing=exists)
            self._written_calls.clear()
        records: list[Line] = [record for event in pending for record in self._shortened(event)]
        if any(isinstance(event, Info | Timing) for event in pending):
            records.append(JournalSummary(self._conversation.title, self._conversation.info.session_id))
        data = b"".join(map(encode, records))
        if not exists:
            write_atomically(self.path, encode(self._header) + data)
            return
        with self.path.open("a+b") as file:
            file.seek(-1, os.SEEK_END)
            file.write(data if file.read(1) == b"\n" else TORN + data)

    def _shortened(self, event: Event | Revision) -> Iterable[Record]:
        if isinstance(event, Revision):
            return [event]
        event = without_own_secrets(event)
        if not isinstance(event, PutCall):
            return records_of(event)
        old = self._written_calls.get(event.call.id)
        self._written_calls[event.call.id] = event.call
        more = growth_of(event, old)
        # A short output is written whole once more, where a key that was split between two pieces gets masked.
        is_short = old and old.result and len(old.result.text) <= _WORTH_KEEPING
        if more is None or (more.call and is_short):
            return records_of(event)
        return [more]


def _sync(path: Path) -> None:
    with contextlib.suppress(OSError), path.open("r+b") as file:
        os.fsync(file.fileno())
