"""Shows what an undo, a redo or a discard would do, and does it when the user agrees."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, TypeVar

from loop_desktop.conversation.messages import Role
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import opinions, undo
from loop_desktop.core.requests.changes import ReviewedFile
from loop_desktop.core.requests.undo import ShownPlan
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.host.signals import Signal
from loop_desktop.ui.base import tasks
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.toast import Toast

T = TypeVar("T")
PROGRESS_SECONDS = 0.5
Planning = Coroutine[Any, Any, ShownPlan]


class UndoDialogs:
    def __init__(self, shell: Shell, chat: ChatReplica) -> None:
        self.restored: Signal[[]] = Signal()
        self._shell = shell
        self._chat = chat

    def undo(self, prompts: Sequence[str], path: str = "") -> None:
        planning = undo.plan_undo(self._chat, list(prompts), path)
        if path:
            self._offer(tr("Undo the changes to this file?"), planning)
        elif len(prompts) > 1:
            self._offer(tr("Undo the changes of {count} turns?", count=len(prompts)), planning)
        else:
            self._offer(tr("Undo this turn’s changes?"), planning, widens=prompts[0])

    def undo_since(self, prompt: str) -> None:
        self.undo(self._prompts_from(prompt))

    def undo_latest(self) -> None:
        async def find() -> None:
            prompt = await undo.latest_undoable(self._chat)
            if not prompt:
                raise UserError(tr("No turn of this chat has changes left to undo."))
            await self._chat.load_all(until=prompt)
            self.undo([prompt])

        tasks.start(find(), self._shell.context.show_toast)

    def redo(self, restoration: str = "") -> None:
        self._offer(tr("Redo these changes?"), undo.plan_redo(self._chat, restoration))

    def discard(self, token: str, files: list[ReviewedFile]) -> None:
        """`token` names the list of changes that the files are from."""
        self._offer(tr("Discard these changes?"), undo.plan_discard(self._chat, token, files))

    def undo_stray_edit(self, milestone: str) -> None:
        self._offer(tr("Undo these changes?"), opinions.plan_stray_undo(self._chat, milestone))

    def _prompts_from(self, prompt: str) -> list[str]:
        """Return this prompt and all later ones."""
        conversation = self._chat.conversation
        later = conversation.messages[conversation.index_of(prompt) or 0 :]
        return [message.key for message in later if message.role is Role.USER]

    def _offer(self, title: str, planning: Planning, widens: str = "") -> None:
        async def show() -> None:
            plan = await self._telling(planning, lambda: tr("Looking at the files…"))
            dialog = PlanDialog(self._shell.window, self._shell.context, title, plan, self._carry_out)
            cards = self._chat.conversation.turn_changes
            later = [cards.get(prompt) for prompt in self._prompts_from(widens)[1:]] if widens else []
            if any(card and card.can_undo for card in later):
                dialog.offer_instead(tr("Undo later turns too…"), lambda: self.undo_since(widens))
            dialog.open()

        tasks.start(show(), self._shell.context.show_toast)

    async def _telling(self, work: Coroutine[Any, Any, T], progress: Callable[[], str]) -> T:
        """Wait for some work, and say how far it is if it takes a while."""
        task = asyncio.ensure_future(work)
        while not (await asyncio.wait([task], timeout=PROGRESS_SECONDS))[0]:
            self._shell.context.show_toast(progress())
        for toast in self._shell.window.findChildren(Toast):
            toast.end_waiting()
        return task.result()

    def _carry_out(self, plan: ShownPlan, chosen: set[str]) -> None:
        def progress() -> str:
            return tr("Restoring {done} of {count} files…", done=self._chat.state.restored_files, count=len(chosen))

        async def restore() -> None:
            try:
                await self._telling(undo.carry_out(self._chat, plan.token, chosen), progress)
            finally:
                self.restored.emit()
            self._shell.context.show_toast(plural(len(chosen), "{n} file restored", "{n} files restored"))

        tasks.start(restore(), self._shell.context.show_toast)
