"""The user's side of worktrees: making one for a chat, bringing its work in, and removing it."""

import asyncio
from collections.abc import Callable, Collection, Coroutine
from pathlib import Path
from typing import Any

from loop_desktop.changes.plans import RestorePlan
from loop_desktop.changes.worktrees import making, removing
from loop_desktop.changes.worktrees.bringing import Bringing
from loop_desktop.chats.changes.worktrees import OpenIn, WorktreeOrder, begin_in_worktree, usual_order
from loop_desktop.chats.chat import Chat
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.changes.trust import when_trusted
from loop_desktop.ui.changes.worktree_dialogs import NewWorktreeDialog, RemoveWorktreeDialog
from loop_desktop.ui.shell import Shell
from loop_desktop.workspace.worktrees import Worktree, worktree_at

Opened = Callable[[Chat], Coroutine[Any, Any, object]]


def offer_worktree(
    shell: Shell,
    folder: str,
    words: str,
    open_in: OpenIn,
    *,
    start: making.Start | None = None,
    then: Opened | None = None,
) -> None:
    """Ask how to make a worktree of `folder`, named after `words`, and show the chat that `open_in` opens there."""

    async def ask() -> None:
        order = await asyncio.to_thread(usual_order, folder, words, start)
        await when_trusted(shell, order.repository, lambda: NewWorktreeDialog(shell.window, order, agreed).open())

    def agreed(order: WorktreeOrder) -> None:
        shell.context.show_toast(tr("Making the worktree…"))
        _start(shell, begin(order))

    async def begin(order: WorktreeOrder) -> None:
        chat = await begin_in_worktree(order, open_in)
        shell.pages.show_chat(chat)
        if then:
            await then(chat)

    _start(shell, ask())


def bring_work_in(shell: Shell, chat: Chat) -> None:
    worktree = _worktree_of(chat)
    bringing = Bringing(worktree, Path(chat.workspace.folder))

    async def ask() -> None:
        repository = await asyncio.to_thread(making.main_repository, chat.workspace.folder)
        await when_trusted(shell, repository, lambda: _start(shell, show()))

    async def show() -> None:
        await chat.queue.turns.ended()
        plan = await asyncio.to_thread(bringing.plan)
        title = tr("Bring this work into the main checkout?")
        latest = await asyncio.to_thread(bringing.latest)
        dialog = PlanDialog(shell.window, shell.context, title, plan, agreed)
        if latest:
            dialog.offer_instead(tr("Take back the last one…"), lambda: _start(shell, offer_taking_back(latest)))
        dialog.open()

    async def offer_taking_back(latest: str) -> None:
        plan = await asyncio.to_thread(bringing.plan_taking_back, latest)
        title = tr("Put the main checkout’s files back as they were?")
        PlanDialog(shell.window, shell.context, title, plan, agreed).open()

    def agreed(plan: RestorePlan, chosen: Collection[str]) -> None:
        if chosen:
            _start(shell, bring(plan, chosen))

    async def bring(plan: RestorePlan, chosen: Collection[str]) -> None:
        await asyncio.to_thread(bringing.carry_out, plan, chosen)
        one = "{n} file is now in {path}, uncommitted"
        many = plural(len(chosen), one, "{n} files are now in {path}, uncommitted", path=chat.workspace.project)
        if plan.kind != "bring":
            many = plural(len(chosen), "{n} file restored", "{n} files restored")
        shell.context.show_toast(many)

    _start(shell, ask())


def offer_removal(shell: Shell, chat: Chat) -> None:
    worktree = _worktree_of(chat)
    chats = shell.services.chats

    def users() -> list[Chat]:
        using = [each for each in chats.chats if worktree_at(each.workspace.folder) == worktree]
        if any(each.conversation.running or each.jobs for each in using):
            raise UserError(tr("An agent is working in {path}. Stop it, or wait for it to finish.", path=worktree.top))
        return using

    async def show() -> None:
        users()
        leftovers = await asyncio.to_thread(removing.leftovers_in, worktree)
        RemoveWorktreeDialog(shell.window, leftovers, lambda: _start(shell, remove(leftovers))).open()

    async def remove(leftovers: removing.Leftovers) -> None:
        using = users()
        record = chat.backend.record
        if shell.pages.chat in using:
            shell.pages.project = chat.workspace.project
            shell.pages.show_chat(None)
        # An idle agent still has the folder open.
        for each in using:
            await chats.close(each)
        try:
            await asyncio.to_thread(removing.remove_worktree, worktree, leftovers)
        except UserError:
            if record and record.path.exists():
                shell.pages.show_chat(await chats.open(record))
            raise
        shell.context.show_toast(tr("The worktree is removed. Its branch {branch} stays.", branch=leftovers.branch))

    _start(shell, show())


def _worktree_of(chat: Chat) -> Worktree:
    worktree = worktree_at(chat.workspace.folder)
    assert worktree
    return worktree


def _start(shell: Shell, work: Coroutine[Any, Any, object]) -> None:
    tasks.start(work, shell.pages.show_problem)
