"""Which code spans and links name a text file of the project."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence

from loop_desktop.conversation.messages import Message, ToolCall, ToolKind
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.files.threads import in_thread
from loop_desktop.host.errors import UserError
from loop_desktop.markup.targets import file_name
from loop_desktop.timeline.calls import inside
from loop_desktop.timeline.rows import Key
from loop_desktop.ui.media.surface import Surface

TRUSTED_SECONDS = 10
"""An agent may yet write a file that is missing, or remove one that is there."""
_KEPT = 5000
_MESSAGES_BACK = 300


class Sources:
    def __init__(
        self,
        surface: Surface,
        conversation: Conversation,
        sources_among: Callable[[list[str]], Awaitable[list[str]]] | None,
        folder: Callable[[], str],
    ) -> None:
        self.task: asyncio.Task[None] | None = None
        self._surface = surface
        self._conversation = conversation
        self._sources_among = sources_among
        self._folder = folder
        self._known: dict[str, tuple[str, float]] = {}
        self._wanted: dict[str, set[Key]] = {}

    def known(self, row: Key, name: str) -> str:
        """Return the file that a name stands for, as far as is known. The row is laid out again if that changes."""
        path, checked = self._known.get(name, ("", None))
        if (checked is None or time.monotonic() > checked + TRUSTED_SECONDS) and self._folder():
            self._wanted.setdefault(name, set()).add(row)
            if not self.task or self.task.done():
                self.task = asyncio.ensure_future(self._work())
        return path

    async def is_source(self, name: str) -> bool:
        return bool(await self._existing([name]))

    def rest(self) -> None:
        waiting = {row for rows in self._wanted.values() for row in rows}
        self._wanted = {}
        if self.task:
            self.task.cancel()
            self.task = None
        self._surface.lay_out_again(waiting)

    async def _work(self) -> None:
        while self._wanted:
            found = await self._look_up({name: self._lead_up(next(iter(rows))) for name, rows in self._wanted.items()})
            if len(self._known) > _KEPT:
                self._known.clear()
            changed: set[Key] = set()
            for name, path in found.items():
                rows = self._wanted.pop(name, set())
                if path != self._known.get(name, ("",))[0]:
                    changed |= rows
                self._known[name] = path, time.monotonic()
            self._surface.lay_out_again(changed)

    async def _look_up(self, asked: dict[str, Sequence[Message]]) -> dict[str, str]:
        folder = self._folder()
        others = await in_thread(lambda: {name: _worked_on(folder, name, lead_up) for name, lead_up in asked.items()})
        existing = await self._existing([*asked, *filter(None, others.values())])
        return {name: next((path for path in (name, others[name]) if path in existing), "") for name in asked}

    async def _existing(self, names: list[str]) -> set[str]:
        with contextlib.suppress(UserError):
            if self._sources_among:
                return set(await self._sources_among(names))
        return set()

    def _lead_up(self, row: Key) -> Sequence[Message]:
        end = (self._conversation.index_of(row.message) or 0) + 1
        return self._conversation.messages[max(0, end - _MESSAGES_BACK) : end]


def _worked_on(folder: str, name: str, messages: Sequence[Message]) -> str:
    """Return the one file with a bare name that the agent has lately worked on, for which the name may stand."""
    if file_name(name) != name or "." not in name:
        return ""
    calls = [part for message in messages for part in message.parts if isinstance(part, ToolCall)]
    named = [call.target for call in calls if call.kind is ToolKind.READ]
    named += [change.path for call in calls for change in call.changes]
    paths = {inside(folder, path) for path in named if path.endswith((f"/{name}", f"\\{name}"))}
    if len(paths) == 1:
        return paths.pop()
    return ""
