"""The user's side of worktrees: making one for a chat, bringing its work in, and removing it."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.beginning import OpenIn, begin_branch, begin_in_worktree, branch_order
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import branches, worktrees
from loop_desktop.core.requests.undo import ShownPlan
from loop_desktop.core.requests.worktrees import Leftovers, Start, WorktreeOrder
from loop_desktop.core.state import FileAddress, NewChatAddress
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.ui.base import tasks
from loop_desktop.ui.changes.plan_dialog import PlanDialog
from loop_desktop.ui.changes.trust import when_trusted
from loop_desktop.ui.changes.worktree_dialogs import NewWorktreeDialog, RemoveWorktreeDialog
from loop_desktop.ui.shell import Shell

Opened = Callable[[ChatReplica], Awaitable[object]]


def offer_worktree(
    shell: Shell,
    machine: str,
    folder: str,
    words: str,
    open_in: OpenIn,
    *,
    start: Start | None = None,
    then: Opened | None = None,
    at_once: bool = False,
) -> None:
    """Ask how to make a worktree of `folder`, named after `words`, and show the chat that `open_in` opens there.

    `at_once` skips the question, unless there is a set-up command to approve.
    """

    async def ask() -> None:
        order = await worktrees.usual_order(shell.core.on(machine), folder, words, start)
        if at_once and not order.recipe.set_up:
            await when_trusted(shell, order.folder, lambda: agreed(order))
        else:
            await when_trusted(shell, order.folder, lambda: NewWorktreeDialog(shell.window, order, agreed).open())

    def agreed(order: WorktreeOrder) -> None:
        shell.context.show_toast(tr("Making the worktree…"))
        _start(shell, begin(order))

    async def begin(order: WorktreeOrder) -> None:
        chat = await begin_in_worktree(shell.core.on(machine), order, open_in)
        shell.pages.show_chat(chat)
        if then:
            await then(chat)

    _start(shell, ask())


async def move_to_worktree(shell: Shell, chat: ChatReplica) -> None:
    """Offer to send a chat's draft in a copy of the chat that works in a new worktree."""
    core = shell.core.on(chat.machine)
    agent = chat.state.agent_choice
    order = branch_order(chat, await branches.cut_after(chat, None), agent)

    async def open_in(folder: str) -> ChatReplica:
        if (await branches.describe(chat, order, folder, moves=True)).has_history:
            moved = await begin_branch(core, chat, order, folder)
        else:
            choices = {option.id: option.current for option in chat.conversation.options.options}
            moved = await core.open(NewChatAddress(agent, folder), choices=choices)
        moved.add_to_draft(chat.draft)
        chat.set_draft(Prompt())
        return moved

    start = await branches.start_of(chat, order, chat.folder.path)
    offer_worktree(shell, chat.machine, chat.folder.path, chat.draft.text, open_in, start=start, then=ChatReplica.send)


def bring_work_in(shell: Shell, chat: ChatReplica, *, undoes: bool = False) -> None:
    """With `undoes`, go straight to undoing the last time."""

    async def show() -> None:
        plan, latest = await worktrees.plan_bringing_in(chat)
        if undoes and latest:
            await offer_taking_back(latest)
            return
        dialog = PlanDialog(shell.window, shell.context, tr("Bring this work into the main checkout?"), plan, agreed)
        if latest:
            dialog.offer_instead(tr("Undo bringing the work in…"), lambda: _start(shell, offer_taking_back(latest)))
        dialog.open()

    async def offer_taking_back(latest: str) -> None:
        plan = await worktrees.plan_taking_back(chat, latest)
        title = tr("Put the main checkout’s files back as they were?")
        PlanDialog(shell.window, shell.context, title, plan, agreed).open()

    def agreed(plan: ShownPlan, chosen: set[str]) -> None:
        if chosen:
            _start(shell, bring(plan, chosen))

    async def bring(plan: ShownPlan, chosen: set[str]) -> None:
        await worktrees.change_main_checkout(chat, plan.token, chosen)
        one = "{n} file is now in {path}, uncommitted"
        words = plural(len(chosen), one, "{n} files are now in {path}, uncommitted", path=chat.folder.project)
        if plan.kind != "bring":
            words = plural(len(chosen), "{n} file restored", "{n} files restored")
        shell.context.show_toast(words)

    _start(shell, when_trusted(shell, chat.folder.project, lambda: _start(shell, show())))


def offer_removal(shell: Shell, chat: ChatReplica) -> None:
    core = shell.core.on(chat.machine)
    folder = chat.folder

    def users() -> list[ChatReplica]:
        using = [each for each in core.chats if each.folder.worktree == folder.worktree]
        if any(each.conversation.running or each.jobs for each in using):
            words = tr("An agent is working in {path}. Stop it, or wait for it to finish.", path=folder.worktree)
            raise UserError(words)
        return using

    async def show() -> None:
        users()
        leftovers = await worktrees.leftovers_in(core, folder.path)
        RemoveWorktreeDialog(shell.window, leftovers, lambda: _start(shell, remove(leftovers))).open()

    async def remove(leftovers: Leftovers) -> None:
        using = users()
        address = chat.state.address
        if shell.pages.chat in using:
            shell.pages.offer_new_chat_in(folder.project, chat.machine)
        # An idle agent still has the folder open.
        for each in using:
            await core.close_chat(each)
        try:
            await worktrees.remove(core, folder.path, leftovers)
        except UserError:
            if isinstance(address, FileAddress):
                shell.pages.show_chat(await core.open(address))
            raise
        shell.context.show_toast(tr("The worktree is removed. Its branch {branch} stays.", branch=leftovers.branch))

    _start(shell, show())


def _start(shell: Shell, work: Coroutine[Any, Any, object]) -> None:
    tasks.start(work, shell.pages.show_problem)
