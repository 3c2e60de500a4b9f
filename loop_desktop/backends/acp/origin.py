"""A branch's side of a session: making the fork that it waits for, or else giving its agent the brief."""

import asyncio

from msgspec.structs import replace

from loop_desktop.backends.handover.brief import Material
from loop_desktop.backends.handover.papers import masking_note, material_of, save_brief, saved_brief
from loop_desktop.backends.interface import Emit
from loop_desktop.conversation.branches import Origin, divider_key
from loop_desktop.conversation.events import Put
from loop_desktop.conversation.masking import Masker
from loop_desktop.conversation.messages import Message, Notice, Role, Text
from loop_desktop.conversation.reducer import Conversation
from loop_desktop.host.clock import now_ms
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.host.launcher import launcher_for


class Inheritance:
    """It does nothing for a chat that is no branch, or whose agent has been given everything."""

    def __init__(self, conversation: Conversation, emit: Emit) -> None:
        self._conversation = conversation
        self._emit = emit
        self._writing = asyncio.Lock()

    def forked(self, origin: Origin, session_id: str) -> None:
        rest = replace(origin, fork=None) if origin.note else None
        self._emit(replace(self._conversation.info, session_id=session_id, origin=rest))
        if divider := self._conversation.message(divider_key(origin.branch)):
            # The agent may date its copies now, and they are not turns that were made elsewhere.
            self._emit(Put(replace(divider, time=now_ms())))

    async def fall_back(self, origin: Origin, reason: str) -> None:
        conversation = self._conversation
        await self._save_brief(origin)
        self._emit(replace(conversation.info, origin=replace(origin, fork=None, needs_brief=True)))
        if divider := conversation.message(divider_key(origin.branch)):
            self._emit(Put(replace(divider, notice=Notice.HANDOVER)))
        words = tr(
            "{agent} could not copy its session, so it gets a summary of the chat instead. It said: {reason}",
            agent=conversation.info.agent,
            reason=reason,
        )
        self._emit(Put(Message(f"no-fork:{origin.branch}", Role.NOTICE, (Text(words),), now_ms(), notice=Notice.NOTE)))

    async def note(self) -> str:
        """Return what must go with the next prompt."""
        origin = self._conversation.info.origin
        if origin is None:
            return ""
        return f"{await self.brief()}\n\n{origin.note}".strip()

    async def brief(self) -> str:
        """Return the brief that the agent has yet to be given, if any. The first call writes it."""
        origin = self._conversation.info.origin
        if origin is None or not origin.needs_brief:
            return ""
        async with self._writing:
            try:
                return await saved_brief(origin.branch)
            except UserError:
                return await self._save_brief(origin)

    def delivered(self) -> None:
        if self._conversation.info.origin:
            self._emit(replace(self._conversation.info, origin=None))

    async def _save_brief(self, origin: Origin) -> str:
        conversation = self._conversation
        own = material_of(conversation, conversation.index_of(divider_key(origin.branch)) or 0)
        material = Material(
            own.messages,
            conversation.plan.steps or own.plan,
            origin.changed_files or own.changed_files,
            origin.undone_files or own.undone_files,
        )
        masker = Masker(launcher_for().variables)
        brief = await save_brief(origin.branch, material, masker)
        if masker.masked:
            self._emit(Put(masking_note(origin.branch, len(masker.masked), now_ms())))
        return brief
