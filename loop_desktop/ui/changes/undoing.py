"""Shows what an undo, a redo or a discard would do, and does it when the user agrees."""

import asyncio
from collections.abc import Callable, Collection, Coroutine, Sequence
from typing import Any, TypeVar

from loop_desktop.changes.plans import RestorePlan
from loop_desktop.changes.repository import Repository
from loop_desktop.changes.review import ReviewedFile
from loop_desktop.chats.changes.taking_back import TakingBack
from loop_desktop.chats.changes.tracker import Tracker
from loop_desktop.chats.chat import Chat
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.toast import Toast

T = TypeVar("T")
PROGRESS_SECONDS = 0.5
Planning = Coroutine[Any, Any, RestorePlan]


class Undoing:
    def __init__(self, shell: Shell, chat: Chat, tracker: Tracker | None) -> None:
        self.restored: Callable[[], object] = lambda: None
        self._shell = shell
        self._chat = chat
        self._tracker = tracker
        self._taking_back = TakingBack(chat, tracker)

    def undo(self, prompts: Sequence[str], path: str = "") -> None:
        cards = filter(None, map(self._chat.conversation.turn_changes.get, prompts))
        only = {each for card in cards for file in card.files if file.path == path for each in file.paths}
        planning = self._taking_back.plan_undo(prompts, only or ([path] if path else ()))
        if path:
            self._offer(tr("Undo the changes to this file?"), planning)
        elif len(prompts) > 1:
            self._offer(tr("Undo the changes of {count} turns?", count=len(prompts)), planning)
        else:
            self._offer(tr("Undo this turn’s changes?"), planning, widens=prompts[0])

    def undo_since(self, prompt: str) -> None:
        self.undo(self._taking_back.prompts_from(prompt))

    def undo_latest(self) -> None:
        cards = self._chat.conversation.turn_changes
        latest = (cards.get(message.key) for message in reversed(self._chat.conversation.messages))
        prompt = next((card.prompt for card in latest if card and card.awaits_undo), None)
        if prompt is None:
            self._shell.context.show_toast(tr("No turn of this chat has changes left to undo."))
        else:
            self.undo([prompt])

    def redo(self, restoration: str = "") -> None:
        self._offer(tr("Bring these changes back?"), self._taking_back.plan_redo(restoration))

    def discard(self, repository: Repository, files: Sequence[ReviewedFile]) -> None:
        self._offer(tr("Discard these changes?"), self._taking_back.plan_discard(repository, files))

    def _offer(self, title: str, planning: Planning, widens: str = "") -> None:
        async def show() -> None:
            plan = await self._telling(planning, lambda: tr("Looking at the files…"))
            dialog = PlanDialog(self._shell.window, self._shell.context, title, plan, self._carry_out)
            cards = self._chat.conversation.turn_changes
            later = [cards.get(prompt) for prompt in self._taking_back.prompts_from(widens)[1:]] if widens else []
            if any(card and card.can_undo for card in later):
                dialog.offer_instead(tr("Later turns too…"), lambda: self.undo_since(widens))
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

    def _carry_out(self, plan: RestorePlan, chosen: Collection[str]) -> None:
        done: list[None] = []

        def progress() -> str:
            return tr("Restoring {done} of {count} files…", done=len(done), count=len(chosen))

        async def restore() -> None:
            try:
                await self._telling(self._taking_back.carry_out(plan, chosen, lambda: done.append(None)), progress)
            except UserError:
                self.restored()
                raise
            self.restored()
            self._shell.context.show_toast(plural(len(chosen), "{n} file restored", "{n} files restored"))

        tasks.start(restore(), self._shell.context.show_toast)
