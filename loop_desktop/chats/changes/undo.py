"""Undo, redo and discard for an open chat. A plan is made first, for the user to see."""

import asyncio
from collections.abc import Callable, Collection, Sequence

from loop_desktop.changes import plans, staging
from loop_desktop.changes.checkpoints import Checkpoints
from loop_desktop.changes.ledger import Checkpoint, Ledger
from loop_desktop.changes.plans import UndoPlan
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.reverting import plan_revert
from loop_desktop.changes.review import ReviewedFile
from loop_desktop.changes.store import Store
from loop_desktop.changes.undo import at_rest, carry_out
from loop_desktop.chats.changes.chat_ledger import ChatLedger, real_folder
from loop_desktop.chats.chat import Chat
from loop_desktop.conversation.messages import Role
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr
from loop_desktop.markup.patches import FilePatch, Stretch


class ChatUndo:
    def __init__(self, chat: Chat, tracker: ChatLedger | None) -> None:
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
        if self._tracker:
            plan.other_agent = await self._tracker.agent_at_work()
        return plan

    async def plan_redo(self, restoration: str = "") -> UndoPlan:
        return await self._at_rest(lambda store, ledger: plans.plan_redo(store, ledger, restoration))

    async def plan_discard(self, repository: Repository, files: Sequence[ReviewedFile]) -> UndoPlan:
        return await self._at_rest(lambda store, _: staging.plan_discard(store, repository, files))

    async def plan_revert(self, path: str, patch: bytes, hunk: Stretch) -> UndoPlan:
        return await self._at_rest(lambda store, _: plan_revert(store, path, FilePatch(patch), hunk))

    async def plan_of(self, checkpoint: Checkpoint, only: Collection[str]) -> UndoPlan:
        """Take back what happened between two snapshots that are of no turn."""
        return await self._at_rest(lambda store, ledger: plans.plan_undo(store, ledger, [checkpoint], only))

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
            tracker = self._tracker
            own = tracker.store if tracker else Checkpoints(self._chat.id, real_folder(self._chat))
            with at_rest(own.chat, own.folder) as (store, ledger):
                return work(store, ledger)

        return await asyncio.to_thread(locked)
