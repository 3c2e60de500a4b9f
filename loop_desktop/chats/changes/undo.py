"""Undo, redo and discard for an open chat. A plan is made first, for the user to see."""

import asyncio
import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from loop_desktop.changes import plans, staging
from loop_desktop.changes.ledger import Ledger
from loop_desktop.changes.plans import UndoPlan
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.review import ReviewedFile
from loop_desktop.changes.store import Store
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.chats.changes.tracker import Tracker
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import Role
from loop_desktop.host.agent_names import agent_name
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr


class ChatUndo:
    def __init__(self, chat: Chat, tracker: Tracker | None) -> None:
        self._chat = chat
        self._tracker = tracker

    async def plan_undo(self, prompts: Collection[str], only: Collection[str] = ()) -> UndoPlan:
        """Turns without a checkpoint are passed over, and the plan says so."""

        def make(store: Store, ledger: Ledger) -> UndoPlan:
            runs = [run for run in ledger.checkpoints if run.is_whole and set(run.prompts) & set(prompts)]
            plan = plans.plan_undo(store, ledger, runs, only)
            plan.is_partial = not {prompt for run in runs for prompt in run.prompts}.issuperset(prompts)
            return plan

        plan = await self._at_rest(make)
        if self._tracker and (entry := await self._tracker.terminal_agent()):
            plan.other_agent = agent_name(entry.agent)
        return plan

    async def plan_redo(self, restoration: str = "") -> UndoPlan:
        return await self._at_rest(lambda store, ledger: plans.plan_redo(store, ledger, restoration))

    async def plan_discard(self, repository: Repository, files: Sequence[ReviewedFile]) -> UndoPlan:
        return await self._at_rest(lambda store, _: staging.plan_discard(store, repository, files))

    async def carry_out(
        self, plan: UndoPlan, chosen: Collection[str], progress: Callable[[], object] = lambda: None
    ) -> None:
        """`progress` is called after each file, in another thread."""
        prompts = (message.key for message in reversed(self._chat.conversation.messages) if message.role is Role.USER)
        latest = next(prompts, "")

        def restore(store: Store, ledger: Ledger) -> UndoPlan:
            carry_out(store, ledger, plan, chosen, latest, progress)
            return plan

        try:
            await self._at_rest(restore)
        finally:
            if self._tracker:
                await self._tracker.reload()

    async def _at_rest(self, work: Callable[[Store, Ledger], UndoPlan]) -> UndoPlan:
        # A turn that deleted the whole project can be undone too.
        if not self._tracker:
            await asyncio.to_thread(lambda: self._chat.workspace.require())
        if not self._chat.id:
            raise UserError(tr("This chat cannot do that."))
        await self._chat.queue.turns.ended()

        def locked() -> UndoPlan:
            folder = Path(os.path.realpath(self._chat.workspace.folder))
            with at_rest(self._chat.id, folder) as (store, ledger):
                return work(store, ledger)

        return await asyncio.to_thread(locked)
