"""What the user is writing in a chat. It belongs to the window, and is saved on this computer as it changes."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from loop_desktop.conversation.prompts import is_blank, joined
from loop_desktop.conversation.state import Prompt
from loop_desktop.conversation.unsent import Unsent, UnsentFile, drafts_folder


class StoredDraft:
    def __init__(self, on_problem: Callable[[], None]) -> None:
        self.prompt = Prompt()
        self._on_problem = on_problem
        self._file: UnsentFile | None = None
        self._stored = Unsent()
        self._in_order = asyncio.Lock()

    @property
    def problem(self) -> str:
        return self._file.problem if self._file else ""

    @property
    def is_unsaved(self) -> bool:
        return bool(self._file and self._file.is_unsaved)

    async def keep_as(self, name: str, has_arrived: Callable[[Prompt], bool] = lambda _: False) -> None:
        """Load the draft of this name, unless the chat has it already. If it has had another name so far, move it."""
        async with self._in_order:
            old = self._file
            if not name or (old and old.id == name):
                return
            file = UnsentFile(drafts_folder(), name, self._on_problem)
            self._stored = await asyncio.to_thread(file.load)
            self._file = file
            if self._stored.is_being_sent and has_arrived(self._stored.draft):
                self._stored = replace(self._stored, draft=Prompt())
            if is_blank(self.prompt):
                self.set(self._stored.draft)
            else:
                self.set(joined(self._stored.draft, self.prompt))
            if old:
                await file.flush()
                old.save(Unsent())
                await old.flush()

    def set(self, prompt: Prompt, *, soon: bool = False, is_being_sent: bool = False) -> None:
        self.prompt = prompt
        if self._file:
            # An old file may hold a queue that the core has not been able to take over.
            self._file.save(replace(self._stored, draft=prompt, is_being_sent=is_being_sent), soon=soon)

    async def flush(self) -> None:
        """Write it now. `is_unsaved` then tells whether that failed."""
        async with self._in_order:
            if self._file:
                await self._file.flush()
