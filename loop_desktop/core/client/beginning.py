"""The ways in which a driven chat begins: afresh, from a saved one, as a branch, or in a worktree."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from loop_desktop.conversation.branches import BranchOrder
from loop_desktop.conversation.prompts import command_in, is_compact
from loop_desktop.conversation.state import Prompt
from loop_desktop.core.client.machine_core import MachineCore
from loop_desktop.core.client.replica import ChatReplica, Confirm
from loop_desktop.core.launch import LaunchRequest
from loop_desktop.core.requests import chats
from loop_desktop.core.state import ContinuedAddress, FileAddress, NewChatAddress
from loop_desktop.host.errors import UserError
from loop_desktop.host.language import tr

if TYPE_CHECKING:
    from loop_desktop.core.requests.worktrees import WorktreeOrder

OpenIn = Callable[[str], Awaitable[ChatReplica]]
"""Opens the chat that will work in a folder."""


async def begin(core: MachineCore, request: LaunchRequest) -> ChatReplica:
    """Open the chat that a command line asks for. Its prompt is not sent."""

    async def open_in(folder: str) -> ChatReplica:
        return await core.open(NewChatAddress(request.agent, folder), mode=request.mode)

    if request.source:
        return await _carry_on(core, request)
    if not request.worktree:
        return await open_in(request.path)
    from loop_desktop.core.requests import worktrees

    return await begin_in_worktree(core, await worktrees.usual_order(core, request.path, request.prompt, None), open_in)


async def completed_on(core: MachineCore, request: LaunchRequest) -> tuple[LaunchRequest, bool]:
    """Have another machine work out what a command line means there. Also tell whether its path is a folder."""
    from loop_desktop.core.requests import machines

    there, is_folder = await machines.completed_launch(core, replace(request, launcher=None))
    source = request.source and await machines.chat_named(core, request.source.file)
    return replace(request, path=there.path, agent=there.agent, source=source), is_folder


async def begin_in_worktree(core: MachineCore, order: "WorktreeOrder", open_in: OpenIn) -> ChatReplica:
    """Make the worktree, open the chat there, and start the set-up command, for which its first prompt waits."""
    from loop_desktop.core.requests import worktrees

    chat = await open_in(await worktrees.make(core, order))
    await worktrees.set_up(chat, order)
    return chat


def branch_order(source: ChatReplica, cut: int, choice: tuple[str, ...]) -> BranchOrder:
    return BranchOrder(os.urandom(12).hex(), cut, choice, source.title)


async def begin_branch(
    core: MachineCore, source: ChatReplica, order: BranchOrder, folder: str, mode: str = ""
) -> ChatReplica:
    """`core` is the machine on which the chat is to go on."""
    from loop_desktop.core.requests import branches

    if core.machine == source.machine:
        address = await branches.make(source, order, folder)
    else:
        address = await _hand_over_to(core, source, order, folder)
    chat = await core.open(address, mode=mode)
    await chats.start_agent(chat)
    return chat


async def take_over(core: MachineCore, saved: ChatReplica, confirm: Confirm) -> ChatReplica | None:
    """Send a saved chat's draft to its agent, and return the chat that goes on. Otherwise the draft stays."""
    draft = saved.draft
    if saved.state.record is None or is_compact(draft.text):
        raise UserError(tr("This chat cannot do that."))
    options = saved.conversation.options
    address = ContinuedAddress(saved.state.record)
    core = core.on(saved.machine)
    chat = await core.open(address, mode=options.mode_to_ask_for, choices=options.choices_to_ask_for)
    is_sent = False
    try:
        if line := command_in(draft.text):
            await chats.run_command(chat, line)
            chat.add_to_draft(replace(draft, text=""))
            is_sent = True
        else:
            is_sent = await chat.send_prompt(draft, confirm)
    finally:
        if not is_sent:
            await core.close_chat(chat, only_if_idle=True)
    if not is_sent:
        return None
    if saved.draft != draft:
        chat.add_to_draft(saved.draft)
    saved.set_draft(Prompt())
    chat.rename(saved.name)
    return chat


async def _hand_over_to(core: MachineCore, source: ChatReplica, order: BranchOrder, folder: str) -> FileAddress:
    """Only this computer knows both machines, so it keeps the way back."""
    from loop_desktop.core.requests import branches

    kept = await branches.kept_part(source, order)
    address = await branches.make_from(core, kept, replace(order, title=kept.title), folder)
    if source.state.address and kept.messages:
        await branches.link_across(core.on(""), order.id, source.machine, source.state.address, kept.messages[-1].key)
    return address


async def _carry_on(core: MachineCore, request: LaunchRequest) -> ChatReplica:
    from loop_desktop.core.requests import branches, worktrees

    assert request.source
    already_open = core.chats
    source = await core.open(request.source)
    try:
        order = branch_order(source, await branches.cut_after(source, request.turn), request.agent)
        folder = request.path
        if request.keeps_folder and source.folder.exists:
            folder = source.folder.path
        await asyncio.to_thread(request.take_environment_for, folder)

        async def open_in(place: str) -> ChatReplica:
            return await begin_branch(core, source, order, place, request.mode)

        if not request.worktree:
            return await open_in(folder)
        start = await branches.start_of(source, order, folder)
        words = request.prompt or source.title
        return await begin_in_worktree(core, await worktrees.usual_order(core, folder, words, start), open_in)
    finally:
        if source not in already_open and not source.state.is_driven:
            await core.close_chat(source)
