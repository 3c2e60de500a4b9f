"""The user's side of worktrees: making one for a chat, updating it, bringing its work in, and removing it."""

from collections.abc import Awaitable, Callable, Coroutine
from functools import partial
from typing import Any

from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.beginning import OpenIn, begin_branch, begin_in_worktree, branch_order
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.client.replica import ChatReplica
from loop_desktop.core.requests import branches, worktrees
from loop_desktop.core.requests.undo import ShownPlan
from loop_desktop.core.requests.worktrees import Leftovers, Side, Start, Update, WorktreeOrder
from loop_desktop.core.state import FileAddress, NewChatAddress
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import plural, tr
from loop_desktop.timeline.reported_changes import some_of
from loop_desktop.ui.base import tasks
from loop_desktop.ui.changes.conflict_dialog import ConflictDialog
from loop_desktop.ui.changes.plan_dialog import PlanDialog, staying_behind
from loop_desktop.ui.changes.trust import is_trusted, when_trusted
from loop_desktop.ui.changes.worktree_dialogs import NewWorktreeDialog, RemoveWorktreeDialog
from loop_desktop.ui.shell import Shell
from loop_desktop.ui.widgets.dialogs import ConfirmDialog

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
        if any(file.conflict for file in plan.files):
            dialog = conflict_dialog(plan)
        else:
            dialog = PlanDialog(
                shell.window, shell.context, tr("Bring this work into the main checkout?"), plan, agreed
            )
        if latest:
            dialog.offer_instead(tr("Undo bringing the work in…"), lambda: _start(shell, offer_taking_back(latest)))
        dialog.open()

    def conflict_dialog(plan: ShownPlan) -> PlanDialog:
        async def settle(taken: dict[str, Side], chosen: set[str]) -> None:
            later = [file.path for file in plan.files if file.conflict and file.path not in taken]
            await bring(await worktrees.plan_settling(chat, plan.token, taken), chosen, later)

        sides_of = partial(worktrees.sides_of, chat, plan.token)
        dialog = ConflictDialog(
            shell.window, shell.context, plan, sides_of, lambda *picks: _start(shell, settle(*picks))
        )
        dialog.offer_instead(tr("Have the agent resolve it"), lambda: _start(shell, _hand_to_agent(shell, chat, plan)))
        return dialog

    async def offer_taking_back(latest: str) -> None:
        plan = await worktrees.plan_taking_back(chat, latest)
        title = tr("Put the main checkout’s files back as they were?")
        PlanDialog(shell.window, shell.context, title, plan, agreed).open()

    def agreed(plan: ShownPlan, chosen: set[str]) -> None:
        # Undoing a time that only kept the main checkout's side changes no file, but opens the conflict again.
        if chosen or plan.kind != "bring":
            _start(shell, bring(plan, chosen, []))

    async def bring(plan: ShownPlan, chosen: set[str], later: list[str]) -> None:
        await worktrees.change_main_checkout(chat, plan.token, chosen)
        count = sum(file.path in chosen for file in plan.files)
        one = "{n} file is now in {path}, uncommitted"
        words = plural(count, one, "{n} files are now in {path}, uncommitted", path=chat.folder.project)
        if plan.kind != "bring":
            words = plural(count, "{n} file restored", "{n} files restored")
        elif staying := [*later, *plan.left_out]:
            words += f"\n{staying_behind(staying)}"
        shell.context.show_toast(words)

    _start(shell, when_trusted(shell, chat.folder.project, lambda: _start(shell, show())))


def update_from_base(shell: Shell, chat: ChatReplica) -> None:
    async def update() -> None:
        if not await is_trusted(shell, chat.folder.path):
            return
        shell.context.show_toast(tr("Updating the worktree…"))
        done = await worktrees.update_from_base(chat)
        if done.conflicts:
            shell.context.show_toast(tr("Nothing was changed."))
            await offer_agent(done)
            return
        words = plural(done.commits, "{n} commit came from {base}.", "{n} commits came from {base}.", base=done.base)
        if not done.commits:
            words = tr("The worktree already has everything from {base}.", base=done.base)
        if done.fetch_problem:
            words += "\n" + tr("That is as of the last fetch. {reason}", reason=done.fetch_problem)
        shell.context.show_toast(words)

    async def offer_agent(done: Update) -> None:
        title = tr("{base} conflicts with this work", base=done.base)
        text = tr("Nothing was changed. Both sides changed these files: {paths}", paths=some_of(tuple(done.conflicts)))
        if await ConfirmDialog(shell.window, title, text, tr("Have the agent resolve it"), lambda: None).ask():
            task = tr(
                "Merge {reference} into this branch, keeping any uncommitted changes. Resolve the conflicts so that "
                "both sides’ changes still work. They are in:",
                reference=done.reference,
            )
            await _ask_agent(chat, task, done.conflicts)

    _start(shell, update())


def offer_removal(shell: Shell, chat: ChatReplica) -> None:
    core = shell.core.on(chat.machine)
    folder = chat.folder

    async def show() -> None:
        chats_using(core, folder.worktree)
        leftovers = await worktrees.leftovers_in(core, folder.path)
        RemoveWorktreeDialog(shell.window, leftovers, lambda: _start(shell, remove(leftovers))).open()

    async def remove(leftovers: Leftovers) -> None:
        address = chat.state.address
        await close_chats_in(shell, core, folder.worktree)
        try:
            await worktrees.remove(core, folder.path, leftovers)
        except UserError:
            if isinstance(address, FileAddress):
                shell.pages.show_chat(await core.open(address))
            raise
        shell.context.show_toast(tr("The worktree is removed. Its branch {branch} stays.", branch=leftovers.branch))

    _start(shell, show())


def chats_using(core: MachineCore, top: str) -> list[ChatReplica]:
    """Return the open chats in a worktree. Raise `UserError` if one is at work."""
    using = [each for each in core.chats if each.folder.worktree == top]
    if any(each.conversation.running or each.jobs for each in using):
        raise UserError(tr("An agent is working in {path}. Stop it, or wait for it to finish.", path=top))
    return using


async def close_chats_in(shell: Shell, core: MachineCore, top: str) -> None:
    """An idle agent still has the folder open."""
    for chat in chats_using(core, top):
        if chat is shell.pages.chat:
            shell.pages.offer_new_chat_in(chat.folder.project, chat.machine)
        await core.close_chat(chat)


async def _hand_to_agent(shell: Shell, chat: ChatReplica, plan: ShownPlan) -> None:
    paths = await worktrees.mark_conflicts(chat, plan.token)
    if not paths:
        raise UserError(tr("The agent can only resolve a conflict between two text files. Take a side instead."))
    task = tr(
        "Your work conflicts with changes in the project’s main checkout. The files below now have both sides between "
        "conflict markers. Resolve each conflict so that both sides’ changes still work, and remove the markers. "
        "Change only the files in this worktree."
    )
    await _ask_agent(chat, task, paths)
    shell.context.show_toast(tr("When the agent has finished, bring the work in again."))


async def _ask_agent(chat: ChatReplica, task: str, paths: list[str]) -> None:
    """A chat that we do not drive gets the prompt as its draft."""
    prompt = Prompt("\n".join([task, "", *(f"- {path}" for path in paths)]))
    if chat.state.is_driven:
        await chat.send_or_keep(prompt)
    else:
        chat.add_to_draft(prompt)


def _start(shell: Shell, work: Coroutine[Any, Any, object]) -> None:
    tasks.start(work, shell.pages.show_problem)
